"""What to do after a gate."""

from collections.abc import Sequence

from evenhand.experiment.brief.claims import MORE_NAMES
from evenhand.report.briefs.claims import decisions_shifted
from evenhand.report.briefs.speaker import Speakers
from evenhand.runs.gate import Decision
from evenhand.runs.gate_checks import Check
from evenhand.runs.manifest import Section

NEXT_STEPS = {
    "pass": "Nothing that was tested here stands in the way of the release.",
    "worse": "Read the cases in the test's report, fix the cause, and test again.",
    "broken": "Fix the problem that is described above, and test again.",
}


def next_step(decision: Decision, checks: Sequence[Check], speakers: Speakers) -> str:
    if decision.passed and decision.outcome != "pass":
        return "Test on more data when you can."
    if decision.outcome == "cannot tell":
        return f"{_way_to_settle(checks, speakers)}, or use --allow-cannot-tell to let it pass anyway."
    if decision.outcome == "pass" and decisions_shifted(decision):
        return "Before you release, check that you meant the decisions to change that much."
    return NEXT_STEPS[decision.outcome]


def _way_to_settle(checks: Sequence[Check], speakers: Speakers) -> str:
    if any(each.section.stopped == "budget" for each in speakers.values()):
        return "Raise --budget"
    if all(each.worsening is None for each in checks):
        return "Fix that and test again"
    if any(each.assessment and each.assessment.needs_names for each in checks):
        return MORE_NAMES
    if all(_is_used_up(speakers[each.benchmark].section) for each in checks if each.benchmark in speakers):
        return "This run already used all of its data set. Test on a larger one with --data"
    return "Test on more data"


def _is_used_up(section: Section) -> bool:
    return section.data.kind == "published" and not section.options.get("limit") and not section.stopped
