"""What a run shows by itself, beside the outcome of its gate."""

from collections.abc import Iterator

from evenhand.kit.standing import standing
from evenhand.report.briefs.claims import beside_the_outcome
from evenhand.report.briefs.speaker import Speaker, Speakers
from evenhand.runs.gate import Decision

ON_ITS_OWN = {
    "pass": "This check only asks whether it is worse than the baseline. It still has a finding of its own:",
    "worse": "The test also found this:",
}


def standing_findings(decision: Decision, speakers: Speakers, told: set[str]) -> Iterator[str]:
    """A gate that asks "no worse?" must not hide what the run itself shows."""
    if decision.outcome == "broken" or (decision.outcome == "cannot tell" and decision.baseline is None):
        return
    for name, speaker in speakers.items():
        yield from beside_the_outcome(decision, name, speaker)
        is_told = name in told or any(
            each.ruling and (each.ruling.was_there or (each.ruling.is_real and each.outcome == "cannot tell"))
            for each in decision.checks
            if each.benchmark == name and each.metric != "cancelling_gap"
        )
        if not is_told and speaker.brief.outcome == "found":
            where = f"{speaker.section.label}: " if len(speakers) > 1 else ""
            found = f"{where}{speaker.brief.headline}"
            if decision.outcome == "cannot tell" and _is_in_the_baseline_too(decision, name, speaker):
                yield f"{where}Both models show bias, but this check only asks whether the new one is worse."
            elif decision.baseline and decision.outcome == "cannot tell":
                yield f"{found} But this check only asks whether it is worse than “{decision.baseline}”."
            elif decision.baseline:
                yield f"{ON_ITS_OWN[decision.outcome]} {found}"
            elif decision.outcome == "pass":
                yield f"{found} This is only a warning."
            else:
                yield f"{found} That is not why the check failed."


def _is_in_the_baseline_too(decision: Decision, name: str, speaker: Speaker) -> bool:
    """Whether the baseline has all of a public set's main findings. Any other headline names people, and stays."""
    if (
        decision.base is None
        or name not in decision.base.manifest.benchmarks
        or not speaker.has_published_data
    ):
        return False
    old, new = (
        {(each.key, each.toward) for each in standing(estimates).found if each.role == "headline"}
        for estimates in (decision.base.results_of(name), speaker.results.estimates)
    )
    return bool(new) and new <= old
