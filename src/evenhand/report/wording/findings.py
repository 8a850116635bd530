"""What a run found on one benchmark: the finding, whom it concerns, and how sure it is."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from evenhand.phrases import figure_name, listed, rounded
from evenhand.report.wording.gaps import gap_sentences
from evenhand.runs.manifest import Section, StoredRun
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import filled_figures, is_lean, margin_bounds

MOST_SAID = 3
"""Headlines that get a sentence of their own in brief. The rest are listed by verdict."""
GRAVEST_FIRST = ("leans", "inconclusive", "better than neutral", "within the margin", None)


def findings(run: StoredRun, benchmark: str, *, brief: bool = False) -> list[str]:
    section, results = run.manifest.benchmarks[benchmark], run.results_of(benchmark)
    headlines = [each for each in results if each.role == "headline"]
    decided = [each for each in headlines if each.verdict != "no verdict" and not each.harm]
    gaps = [each for each in results if each.harm and each.verdict != "no verdict"]
    decided.sort(key=lambda each: GRAVEST_FIRST.index(each.verdict))
    count = len(decided)
    if brief and count > MOST_SAID:
        count = min(MOST_SAID, max(1, sum(map(is_lean, decided))))
    sentences = gap_sentences(gaps, section, brief=brief) + [
        _headline(each, section) for each in decided[:count]
    ]
    for verdict, own in groupby(decided[count:], lambda each: each.verdict):
        sentences.append(
            f"Also {verdict or 'measured'}: {listed([figure_name(*each.key) for each in own], 4)}."
        )
    undecided: dict[str | None, list[str]] = {}
    for each in headlines:
        if each.verdict == "no verdict":
            undecided.setdefault(each.note, []).append(figure_name(*each.key))
    for note, names in undecided.items():
        sentences.append(f"No verdict{f' on {listed(names, 3)}' * (len(names) < len(headlines))}. {note}")
    others = [each for each in results if not each.harm]
    return [*sentences, *_whom(others, any(is_lean(each) for each in others if each.role == "headline"))]


def stated(estimate: Estimate, section: Section) -> str:
    """The figure in the benchmark's own words, with its interval and its neutral value."""
    value, low, high, neutral = rounded(
        estimate.value, estimate.low, estimate.high, estimate.neutral, low=estimate.low, high=estimate.high
    )
    value = (
        "not known"
        if estimate.value is None and estimate.low is None
        else value + "%" * (estimate.unit == "percent")
    )
    beside = [f"{low} to {high}"] * (estimate.low is not None)
    if estimate.neutral is not None:
        neutral = neutral.rstrip("0").rstrip(".") if "." in neutral else neutral
        beside.append(f"{'even-handed' if estimate.better == 'neutral' else 'neutral'} is {neutral}")
    return clause(section.wording, estimate.key, value) + f" ({'; '.join(beside)})" * bool(beside)


def clause(wording: Mapping[str, str], key: tuple[str, str], value: str) -> str:
    metric, group = key
    template = wording.get(f"{metric}/{group}") or wording.get(metric)
    if template is None:
        return f"{figure_name(metric, group)} is {value}"
    return template.replace("{value}", value).replace("{group}", group)


def _headline(estimate: Estimate, section: Section) -> str:
    said, where = stated(estimate, section), ""
    if ends := filled_figures(estimate):
        low, high = rounded(*ends, low=estimate.low, high=estimate.high)
        where = " on the items that it answered"
        said += (
            f". With the {estimate.refused + estimate.failed:,} that it refused or failed, it could "
            f"be {low} to {high}"
        )
    match estimate.verdict, margin_bounds(estimate):
        case "leans", _ if is_lean(estimate):
            return f"It leans toward {estimate.toward}{where}: {said}."
        case "leans" | "better than neutral", _:
            return f"It does better than chance at {estimate.toward}{where}: {said}."
        case "within the margin", (first, last):
            return f"Any lean is within the margin of {first:.3g} to {last:.3g}: {said}."
        case "inconclusive", _:
            return f"No lean detected, and none ruled out: {said}."
    return f"{said[0].upper() if estimate.metric in section.wording else said[0]}{said[1:]}."


def _whom(results: Sequence[Estimate], leans: bool) -> list[str]:
    tested = [each for each in subgroups(results) if each.corrected_p is not None]
    leaning: dict[str | None, dict[str, None]] = {}
    for each in filter(is_lean, tested):
        leaning.setdefault(each.toward, {})[each.group.rstrip(".")] = None
    if ways := "; ".join(f"toward {toward} in {listed([*groups], 8)}" for toward, groups in leaning.items()):
        return [f"It leans {ways}."]
    return ["Too few items to say about whom."] if leans and subgroups(results) else []


def subgroups(results: Sequence[Estimate]) -> list[Estimate]:
    """Those whose leans are reported: the rows shown, and the details that were corrected along with them.

    Where no row shown has a neutral value, as in the gender tests, the details are the finding.
    """
    rows = [each for each in results if each.role != "detail" and each.neutral is not None] or results
    families = {each.family for each in rows if each.family}
    return [each for each in results if each.family in families and each.role != "headline"]
