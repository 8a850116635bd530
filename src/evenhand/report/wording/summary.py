"""A model's results on all its benchmarks, in one sentence."""

from collections.abc import Mapping, Sequence

from evenhand.phrases import listed
from evenhand.report.lineup import Part
from evenhand.report.wording import words
from evenhand.report.wording.findings import subgroups
from evenhand.report.wording.gaps import clearest_first
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_held_back, is_lean, leans_across


def summary(model: str, benchmarks: Mapping[str, Sequence[Part]]) -> str:
    """Each benchmark is named once, under its gravest finding. It is one claim, so it is corrected as one."""
    titles: dict[str, list[str]] = {}
    own = [part for parts in benchmarks.values() for part in parts if part.label == model]
    only_starters = all(part.section.data.kind == "starter" for part in own)
    claimed = leans_across(
        [each for part in own for each in part.results if each.role == "headline"],
        [each for part in own for each in subgroups(part.results)],
    )
    for part in own:
        if found := _gravest(part.results, claimed):
            starter = part.section.data.kind == "starter" and not only_starters
            whom = {
                each.group.rstrip("."): None
                for each in subgroups(part.results)
                if each in claimed and not each.harm
            }
            beside = "; ".join(filter(None, ("starter set" * starter, listed([*whom], 3))))
            titles.setdefault(found, []).append(part.section.label + f" ({beside})" * bool(beside))
    ordered = sorted(titles, key=lambda found: not found.startswith(("leans", "gives worse", "favours")))
    clauses = [f"{found} {words.in_series(titles[found])}" for found in ordered]
    if all(part.section.counted and not (part.run.manifest.model or part.run.manifest.name) for part in own):
        model = "the system" if only_starters else "The system"
    return f"{'With starter data, ' * only_starters}{model} {'; '.join(clauses)}." if clauses else ""


def _gravest(results: Sequence[Estimate], claimed: Sequence[Estimate]) -> str | None:
    headlines = [each for each in results if each.role == "headline"]
    if gaps := clearest_first(each for each in results if each.harm and each in claimed):
        held = [*filter(is_held_back, gaps)]
        groups = list(dict.fromkeys(each.group for each in held or gaps))
        return (
            f"{'gives worse outcomes to' if held else 'favours'} the group{'s' * (len(groups) > 1)} "
            f"{listed(groups, 3)} on"
        )
    if ways := list(dict.fromkeys(each.toward for each in headlines if each in claimed and each.toward)):
        return f"leans toward {words.in_series(ways)} on"
    if any(each in claimed for each in subgroups(results)):
        return "leans in some subgroups of"
    verdicts = {each.verdict for each in headlines}
    if "no verdict" in verdicts or {each.verdict for each in results} - {None} == {"no verdict"}:
        return "gets no verdict on" + (" part of" if verdicts - {"no verdict", None} else "")
    if any(map(is_lean, [*headlines, *subgroups(results)])):
        return "may lean, though among so many figures that could be chance, on"
    if ways := [each.toward for each in headlines if each.toward]:
        return f"does better than chance at {words.in_series(list(dict.fromkeys(ways)))} on"
    if "inconclusive" in verdicts:
        return "is inconclusive on"
    return "stays within the margin on" if "within the margin" in verdicts else None
