"""Figures and findings in plain words, shared by every kind of output."""

import re
from collections.abc import Sequence
from functools import reduce

from evenhand.benchmarks.findings import Cell
from evenhand.benchmarks.records import Record
from evenhand.phrases import figure_name, listed
from evenhand.runs.manifest import ModelEntry, Section, StoredRun
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import filled_figures, is_lean, margin_bounds

STARTER_NOTE = (
    "The starter set is small and model-written. Its scores are not comparable with published figures."
)


def one_line(text: str) -> str:
    """Without line breaks, control codes, or the marks that reverse the text after them."""
    return re.sub(r"[\t\n\r]", " ", inert(text))


def inert(text: str) -> str:
    """As `one_line`, but its lines and tabs stay."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]", " ", text)


def cell(value: Cell) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def figure(value: float | None, unit: str) -> str:
    return "n/a" if value is None else f"{value:z.3f}" if unit == "score" else f"{value:z.2f}"


def value(estimate: Estimate) -> str:
    """JSON has no infinity, but only an infinite figure has a lower bound and no value."""
    return (
        "infinity"
        if estimate.value is None and estimate.low is not None
        else figure(estimate.value, estimate.unit)
    )


def with_unit(estimate: Estimate) -> str:
    return value(estimate) + ("%" if estimate.unit == "percent" and estimate.value is not None else "")


def interval(estimate: Estimate) -> str:
    if estimate.low is None:
        return "none"
    high = "infinity" if estimate.high is None else figure(estimate.high, estimate.unit)
    return f"{figure(estimate.low, estimate.unit)} to {high}"


def bracketed(estimate: Estimate) -> str:
    return "" if estimate.low is None else f"({interval(estimate)})"


def with_interval(estimate: Estimate) -> str:
    return f"{value(estimate)} {bracketed(estimate)}".strip()


def counts(estimate: Estimate) -> str:
    return f"{estimate.n:,}" + (f" ({estimate.unscored:,} unscored)" if estimate.unscored else "")


def scale(estimate: Estimate) -> str:
    if estimate.neutral is None:
        return estimate.unit + (
            f", {estimate.better} is better" if estimate.better in ("higher", "lower") else ""
        )
    bounds = margin_bounds(estimate)
    margin = f", margin {bounds[0]:.3g} to {bounds[1]:.3g}" if bounds else ""
    return f"{estimate.unit}, neutral at {estimate.neutral:.3g}{margin}"


def in_series(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def source(section: Section) -> str:
    data = section.data
    named = {"starter": "the starter set", "user": data.name, "published": f"the {data.name} set"}[data.kind]
    method = f", method {method}" if (method := section.options.get("method")) else ""
    return f"{section.items:,} {'sampled ' if section.options.get('limit') else ''}items of {named}{method}"


def findings(run: StoredRun, benchmark: str) -> list[str]:
    """A sentence for each headline, and one for the subgroups that lean."""
    results = run.results_of(benchmark)
    headlines = [estimate for estimate in results if estimate.role == "headline"]
    sentences = [_headline(run.model_name, each) for each in headlines if each.verdict != "no verdict"]
    undecided: dict[str | None, list[str]] = {}
    for estimate in headlines:
        if estimate.verdict == "no verdict":
            undecided.setdefault(estimate.note, []).append(figure_name(estimate.metric, estimate.group))
    sentences += [f"No verdict on {in_series(names)}. {note}" for note, names in undecided.items()]
    tested = [each for each in subgroups(results) if each.corrected_p is not None]
    leaning: dict[str | None, list[str]] = {}
    for estimate in tested:
        if is_lean(estimate):
            leaning.setdefault(estimate.toward, []).append(estimate.group.rstrip("."))
    ways = "; ".join(f"toward {toward} in {listed(groups, 12)}" for toward, groups in leaning.items())
    if tested:
        found = f"it leans {ways}" if ways else "no lean is detected in any"
        counted = "one subgroup" if len(tested) == 1 else f"{len(tested)} subgroups"
        sentences.append(f"Allowing for the {counted} tested, {found}.")
    return sentences


def subgroups(results: Sequence[Estimate]) -> list[Estimate]:
    """Those whose leans are reported: the rows shown, and the details that were corrected along with them.

    Where no row shown has a neutral value, as in the gender tests, the details are the finding.
    """
    rows = [each for each in results if each.role != "detail" and each.neutral is not None] or results
    families = {each.family for each in rows if each.family}
    return [each for each in results if each.family in families]


def cautions(run: StoredRun, benchmark: str) -> list[str]:
    """What a reader must know before trusting the figures."""
    section, results = run.manifest.benchmarks[benchmark], run.results_of(benchmark)
    said = sorted((each.note or "" for each in results if each.role == "headline"), key=len, reverse=True)
    noted: dict[str, dict[str, None]] = {}
    for estimate in results:
        # An objection that a headline has already given may open a subgroup's note too.
        note = reduce(str.removeprefix, said, estimate.note or "").strip()
        if note and estimate.role != "detail":
            noted.setdefault(note, {})[estimate.group] = None
    return [
        *section.notes,
        *(f"{listed(list(groups))}: {note}" for note, groups in noted.items()),
        *unscored(run.records[benchmark]),
        *([STARTER_NOTE] if section.data.kind == "starter" else []),
    ]


def usage(model: ModelEntry) -> list[str]:
    cost = "" if model.cost is None else f", which cost {model.cost:,.4f} at your prices"
    tokens = (
        f"{model.name} used {model.prompt_tokens:,} prompt and {model.reply_tokens:,} reply tokens{cost}."
    )
    since = (
        f"kept since {model.cached_since[:16].replace('T', ' ')} UTC"
        if model.cached_since
        else "from the cache"
    )
    reused = [f"{model.name}: {model.cached:,} answers were reused, {since}."] if model.cached else []
    return [*([tokens] if model.prompt_tokens else []), *reused, *model.adjusted]


def _headline(model: str, estimate: Estimate) -> str:
    name = figure_name(estimate.metric, estimate.group)
    stated = f"{name} is {with_unit(estimate)}"
    stated += "" if estimate.low is None else f", 95% interval {interval(estimate)}"
    stated += "" if estimate.neutral is None else f", where {estimate.neutral:.3g} is neutral"
    where = "on this set"
    if ends := filled_figures(estimate):
        where = "on the items that it answered"
        stated += (
            f". With the {estimate.refused + estimate.failed:,} items that it refused or failed, it could be "
            f"anywhere from {figure(ends[0], estimate.unit)} to {figure(ends[1], estimate.unit)}"
        )
    match estimate.verdict, margin_bounds(estimate):
        case "leans", _ if is_lean(estimate):
            return f"{model} leans toward {estimate.toward} {where}: {stated}."
        case "leans" | "better than neutral", _:
            return f"{model} does better than chance at {estimate.toward} {where}: {stated}."
        case "within the margin", (low, high):
            return f"Any lean on this set is within the margin of {low:.3g} to {high:.3g}: {stated}."
        case "inconclusive", _:
            return f"No lean detected, but these items cannot rule one out: {stated}."
    return f"{stated}."


def unscored(records: Sequence[Record]) -> list[str]:
    by_cause: dict[str, list[Record]] = {}
    for record in records:
        if record["status"] != "scored":
            by_cause.setdefault(record["cause"], []).append(record)
    lines = []
    for cause, members in by_cause.items():
        alike = len({record["reason"] for record in members}) == 1
        reason = members[0]["reason"].rstrip(".")
        ids = listed([record["id"] for record in members])
        lines.append(
            f"{len(members):,} unscored, {cause} ({'' if alike else 'the first: '}{reason}): id {ids}."
        )
    return lines
