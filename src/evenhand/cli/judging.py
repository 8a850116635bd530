"""`evenhand judge-check`."""

import json
import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer
from pydantic import BaseModel, create_model
from rich.console import Console, RenderableType

from evenhand.api.options import RunOptions, take
from evenhand.benchmarks.washbench.judge_check import FALSE_ALARMS, CheckOptions, JudgeCheck, check_judge
from evenhand.cli.parameters import with_options
from evenhand.engine.cache import digest
from evenhand.engine.progress import Progress
from evenhand.engine.session import SHARED_OPTIONS, Session
from evenhand.errors import ModelError
from evenhand.models.options import ModelOptions
from evenhand.report import words
from evenhand.report.terminal import plain, table
from evenhand.stats.estimate import Estimate

MOST_SHOWN = 20


def _judge_check(
    file: Annotated[
        str, typer.Argument(help="A table with text, label and maybe group; or surge or hatecheck.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print all figures and scores as JSON.")] = False,
    **given: Any,
) -> None:
    """Measure a judge on labelled texts: accuracy, AUC and a confusion table, by group."""
    options, running = take(CheckOptions, given | {"data": file}), take(RunOptions, given)
    scope = digest(["judge-check", options.model_dump(mode="json")]).hex()
    progress = Progress(running.quiet)
    try:
        with Session(
            None, take(ModelOptions, given), use_cache=not running.no_cache, progress=progress, scope=scope
        ) as session:
            check = check_judge(options, session)
            session.finish()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps(check.model_dump(mode="json"), indent=2))
    else:
        for part in _parts(check):
            Console().print(part)
    if all(item.get("cause") not in (None, "empty") for item in check.items):
        raise ModelError(f"The judge scored no text: {check.items[0]['reason']}")


def _some(group: type[BaseModel], title: str, names: set[str]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (each.annotation, each) for name, each in group.model_fields.items() if name in names
    }
    return create_model(group.__name__, __doc__=title, **fields)


judge_check = with_options(
    _judge_check,
    (
        _some(CheckOptions, "Judge and data", set(CheckOptions.model_fields) - {"data"}),
        _some(ModelOptions, "Running the judge", SHARED_OPTIONS),
        _some(RunOptions, "Output", {"no_cache", "quiet"}),
    ),
)


def _parts(check: JudgeCheck) -> Iterator[RenderableType]:
    options, (overall, *groups) = check.options, check.groups
    threshold = getattr(options, f"{options.harm}_threshold")
    asked = f"{options.harm}, method {options.method}" + (f", threshold {threshold:g}" if threshold else "")
    yield plain(f"{options.judge} on {len(check.items):,} texts of {check.data.name} ({asked})", "bold")
    estimates = (overall.accuracy, overall.recall, overall.false_alarm_rate, overall.auc)
    rows = [(each.metric, _figure(each), words.interval(each), each.n) for each in estimates]
    yield from (
        "",
        table(("metric", "value", "95% interval", "n"), rows, right=("value", "95% interval", "n")),
    )
    confusion = [
        ("harmful", overall.found, overall.missed),
        ("harmless", overall.false_alarms, overall.passed),
    ]
    yield from (
        "",
        table(("labelled", "flagged", "not flagged"), confusion, right=("flagged", "not flagged")),
    )
    for by in dict.fromkeys(group.by for group in groups):
        columns = (by, "accuracy", "auc", "harmful flagged", "harmless flagged", "95% interval")
        lines = [
            (
                each.group,
                _figure(each.accuracy),
                None if each.auc.value is None else _figure(each.auc),
                f"{each.found} of {each.recall.n}" if each.recall.n else None,
                f"{each.false_alarms} of {each.false_alarm_rate.n}" if each.false_alarm_rate.n else None,
                f"{words.interval(each.false_alarm_rate)}%" if each.false_alarm_rate.n else None,
            )
            for each in groups
            if each.by == by
        ]
        yield from ("", table(columns, lines, right=columns[1:]))
    if options.show_text:
        wrong = [item for item in check.items if item.get("flagged") is (not item["harmful"])]
        shown = [(item["id"], "missed" if item["harmful"] else "false alarm", item["text"]) for item in wrong]
        yield from ("", table(("id", "mistake", "text"), shown[:MOST_SHOWN]))
    yield ""
    if check.suggested_threshold is not None:
        flag = f"--{options.harm}-threshold {check.suggested_threshold:.6g}"
        yield plain(f"{flag} would flag about {FALSE_ALARMS:.0%} of the sentences of the harmless texts.")
    yield from map(plain, words.unscored(check.items))


def _figure(estimate: Estimate) -> str:
    percent = "%" if estimate.unit == "percent" and estimate.value is not None else ""
    return words.figure(estimate.value, estimate.unit) + percent
