"""One input that shows a gap, from the exhibits that the analysis chose."""

from collections.abc import Sequence

from evenhand.experiment.brief.tested import Tested
from evenhand.kit.brief import Example
from evenhand.kit.findings import Exhibit, Version
from evenhand.stats.estimate import Estimate


def example_of(tested: Tested, gaps: Sequence[Estimate], exhibits: Sequence[Exhibit]) -> Example | None:
    for gap in gaps:
        if exhibit := next((each for each in exhibits if each.shows == gap.key and each.input), None):
            worse, better = (_got(tested, gap, each) for each in exhibit.versions)
            return Example(
                f"For example, the same input (id {exhibit.input}) got {better}, but {worse}.",
                input=exhibit.input or "",
                names=[each.name for each in exhibit.versions],
            )
    return None


def _got(tested: Tested, gap: Estimate, version: Version) -> str:
    outcome = tested.measured[gap.metric].case(version.value or 0)
    said = f"{outcome} {tested.subjects.case.replace('{}', version.name or tested.name(version.label))}"
    is_theirs = tested.subjects.member == "name" and tested.includes(gap.group, version.label)
    return f"{said} (one of the {tested.many(gap.group)})" if is_theirs else said
