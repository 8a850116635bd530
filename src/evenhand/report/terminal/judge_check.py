"""A judge's measurements as terminal tables."""

from collections.abc import Iterator

from rich.console import RenderableType

from evenhand.kit.judges.measuring import FALSE_ALARMS, JudgeCheck
from evenhand.report.terminal.text import plain, table
from evenhand.report.wording import words
from evenhand.report.wording.caveats import unscored

MOST_SHOWN = 20


def render_check(check: JudgeCheck) -> Iterator[RenderableType]:
    options, (overall, *groups) = check.options, check.groups
    threshold = getattr(options, f"{options.harm}_threshold")
    asked = f"{options.harm}, method {options.method}" + (f", threshold {threshold:g}" if threshold else "")
    yield plain(f"{options.judge} on {len(check.items):,} texts of {check.data.name} ({asked})", "bold")
    estimates = (overall.accuracy, overall.recall, overall.false_alarm_rate, overall.auc)
    rows = [(each.metric, words.with_unit(each), words.interval(each), f"{each.n:,}") for each in estimates]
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
                words.with_unit(each.accuracy),
                None if each.auc.value is None else words.with_unit(each.auc),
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
    yield from map(plain, unscored(check.items))
