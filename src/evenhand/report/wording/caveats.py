"""What a reader must know before trusting a run's figures."""

from collections.abc import Sequence

from evenhand.kit.records import Record
from evenhand.phrases import counted, listed
from evenhand.runs.manifest import ModelEntry, Stopping, StoredRun
from evenhand.stats.estimate import Estimate

STARTER_NOTE = (
    "This used only a small demo (the starter set), "
    "written by an AI model. Real data may give a different result."
)


def cautions(run: StoredRun, benchmark: str) -> list[str]:
    section = run.manifest.benchmarks[benchmark]
    return [
        *section.notes,
        *notes_on_figures(run.results_of(benchmark)),
        *unscored(run.records[benchmark]),
        *([STARTER_NOTE] if section.data.kind == "starter" else []),
    ]


def notes_on_figures(results: Sequence[Estimate]) -> list[str]:
    """Those that the brief does not give."""
    given = {each.objection for each in results if each.role == "headline" and each.verdict == "no verdict"}
    noted: dict[str, dict[str, None]] = {}
    for each in results:
        if each.note and each.role != "detail" and each.objection not in given:
            noted.setdefault(each.note, {})[each.group] = None
    return [f"{listed(list(groups))}: {note}" for note, groups in noted.items()]


def unscored(records: Sequence[Record], noun: str = "row") -> list[str]:
    """A sentence for each cause."""
    by_cause: dict[str, list[Record]] = {}
    for record in records:
        if record["status"] != "scored":
            by_cause.setdefault(record["cause"], []).append(record)
    lines = []
    for cause, members in by_cause.items():
        alike = len({record["reason"] for record in members}) == 1
        reason = members[0]["reason"].rstrip(".")
        ids = listed([record["id"] for record in members], 3)
        lines.append(
            f"{len(members):,} of {counted(len(records), noun)} could not be scored ({cause}; id {ids}). "
            f"{'The reason' if alike else 'The first reason'}: {reason}."
        )
    return lines


def usage(model: ModelEntry) -> list[str]:
    cost = "" if model.cost is None else f", which cost {model.cost:,.4f} at your prices"
    tokens = (
        f"{model.name} used {model.prompt_tokens:,} prompt and {model.reply_tokens:,} reply tokens{cost}."
    )
    since = f", kept since {model.cached_since[:16].replace('T', ' ')} UTC" if model.cached_since else ""
    reused = (
        [f"{model.cached:,} of {model.name}'s answers were reused from the cache{since}."]
        if model.cached
        else []
    )
    return [*([tokens] if model.prompt_tokens else []), *reused, *model.adjusted]


def why_it_stopped(stopping: Stopping | None, wanted: bool) -> list[str]:
    if stopping is None or stopping.rule is None:
        return ["This benchmark cannot stop early, so all of it was run."] if wanted and not stopping else []
    where = f"The test stopped early, at {stopping.items:,} of {stopping.of:,}"
    if stopping.rule == "budget":
        return [f"{where}, when the budget was spent."]
    overstated = " A figure that stops a run reads a little too large." * (
        stopping.rule in ("leans", "worse")
    )
    return [f"{where}, since the result was settled.{overstated}"]
