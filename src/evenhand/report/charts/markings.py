"""Which figures a chart or a table may mark as found, so that neither says more than the brief."""

from typing import Literal

from evenhand.kit.standing import standing
from evenhand.report.briefs.speaker import Speaker
from evenhand.stats.verdicts import is_lean

Marking = Literal["found", "implied", "possible", ""]
MEANINGS: dict[Marking, str] = {
    "found": "“Found” marks what is too large to be chance.",
    "implied": "“Implied” marks a gap that only follows from the one that was found.",
    "possible": "“Possible” marks what stands out, but could be chance, since many figures were tested.",
}


def markings(speaker: Speaker) -> dict[tuple[str, str], Marking]:
    """By the key of each estimate that has one."""
    estimates = speaker.results.estimates
    hinted = {each.key for each in standing(estimates).hinted}
    return {
        each.key: "implied" if speaker.figure(each).implied else "possible" if each.key in hinted else "found"
        for each in filter(is_lean, estimates)
    }
