"""Which figures a chart or a table may mark as found, so that neither says more than the brief."""

from typing import Literal

from evenhand.kit.standing import standing
from evenhand.report.briefs.speaker import Speaker
from evenhand.stats.verdicts import is_lean

Marking = Literal["found", "side effect", "not sure", ""]


def markings(speaker: Speaker) -> dict[tuple[str, str], Marking]:
    """By the key of each estimate that has one."""
    estimates = speaker.results.estimates
    hinted = {each.key for each in standing(estimates).hinted}
    return {
        each.key: "side effect"
        if speaker.figure(each).implied
        else "not sure"
        if each.key in hinted
        else "found"
        for each in filter(is_lean, estimates)
    }
