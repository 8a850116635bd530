"""Read a log, and count its people by group."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from evenhand.benchmarks.impact.groups import Key, groups_of, tables_of
from evenhand.benchmarks.impact.options import ImpactOptions, with_groups
from evenhand.benchmarks.impact.outcomes import read_outcomes
from evenhand.benchmarks.impact.records import Counted
from evenhand.benchmarks.impact.sheet import Sheet
from evenhand.benchmarks.impact.totals import drop_totals
from evenhand.benchmarks.impact.truth import read_truth
from evenhand.data.cells import keyword
from evenhand.data.dates import read_dates
from evenhand.data.header import column_key
from evenhand.data.table import read_table
from evenhand.data.values import says_nothing
from evenhand.engine.session import Session
from evenhand.errors import InputError, UnsuitedError
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.sources import limited, locate
from evenhand.models.protocol import Cause
from evenhand.phrases import listed


class Place(NamedTuple):
    """What the people of one record share."""

    table: Key
    group: Key
    cluster: str
    week: str
    bad_event: bool | None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A million rows hold no cycles, and searching them for some again and again takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def load(options: ImpactOptions, session: Session) -> Data[Counted]:
    if session.has_model:
        raise UnsuitedError("impact reads a log of decisions, and tests no model. Leave out the MODEL.")
    options = with_groups(options)
    path, source = locate(options.data, {}, Path(__file__).with_name("starter.csv"), session)
    every = read_table(
        path,
        required=_columns(options),
        columns=options.column,
        delimiter=options.delimiter,
        unique_ids=False,
    )
    sheet = Sheet(path, every)
    drop_totals(sheet, options)
    if not sheet.rows:
        raise InputError(f"Every row of {path} is a total. Check --by and --within.")
    _note_unused(sheet, options)
    sheet.rows = limited(sheet.rows, options, lambda _: None)
    return Data([*_counted(sheet, options)], source, notes=sheet.notes)


def settle(options: ImpactOptions, data: Data[Counted], session: Session) -> ImpactOptions:
    return with_groups(options)


def score(options: ImpactOptions, data: Data[Counted], session: Session) -> Scored:
    return Scored(list(data.items))


def _columns(options: ImpactOptions) -> list[str]:
    """Those to read, once the options are known to agree with each other."""
    if not options.by:
        raise InputError("Name the column that gives the groups, as in --by sex.")
    named = options.good or options.bad
    if named and options.cutoff is not None:
        raise InputError(
            "--cutoff is for a score, and --good and --bad are for decisions. Pass one or the other."
        )
    if options.truth_good and not options.truth:
        raise InputError("--truth-good names a value of the --truth column. Name that column too.")
    further = filter(None, (options.count, options.cluster, options.truth, options.date))
    columns = [options.outcome, *options.within, *options.by, *further]
    if len({*map(column_key, columns)}) < len(columns):
        raise InputError(f"A column is named twice among {', '.join(columns)}. Give each one role.")
    return columns


def _note_unused(sheet: Sheet, options: ImpactOptions) -> None:
    if options.lower_is_better and (options.good or options.bad):
        sheet.notes.append(
            "--lower-is-better did nothing, since the decisions that count as selected are named."
        )
    if options.unknown:
        columns = [options.outcome, *options.by, *options.bands.keys() & options.within, options.truth]
        seen = {keyword(cell) for column in filter(None, columns) for cell in set(sheet.column(column))}
        if absent := [each for each in options.unknown if keyword(each) not in seen]:
            sheet.notes.append(f"--unknown names {listed(absent)}, which no group or outcome in the log is.")


def _counted(sheet: Sheet, options: ImpactOptions) -> Iterator[Counted]:
    tables, groups = tables_of(sheet, options), groups_of(sheet, options)
    people = sheet.counts(options.count) if options.count else [1] * len(sheet.rows)
    outcomes = read_outcomes(sheet, tables, groups, people, options)
    truth = read_truth(sheet, outcomes, options)
    places = zip(
        tables,
        groups,
        _clusters(sheet, options.cluster),
        _weeks(sheet, options.date),
        truth.bad_events,
        strict=False,
    )
    said, tied = outcomes.said or repeat(None), outcomes.tied or repeat(False)
    alike = Counter(zip(places, people, outcomes.selected, said, tied, strict=False))
    records: dict[tuple[object, bool], Counted] = {}
    for (place, count, selected, value, is_tied), rows in alike.items():
        if not count:
            continue
        if (record := records.get(key := (place, selected is None))) is None:
            record = records[key] = _empty_record(Place(*place), undecided=selected is None)
            if selected is not None and outcomes.medians:
                record["median"] = outcomes.medians[place[0]]
            if truth.values and "bad_event" in record:
                record["truth"] = truth.values[record["bad_event"]]
        record["people"] += rows * count
        record["selected"] += rows * (selected or 0)
        if value is not None:
            values = record.setdefault("values", {})
            values[value] = values.get(value, 0) + rows * count
        if is_tied:
            record["tied"] = record.get("tied", 0) + rows * count
    for record in sorted(records.values(), key=_order):
        if record["status"] == "scored":
            record["outcome"] = record["selected"] / record["people"]
        yield record


def _order(record: Counted) -> tuple[Sequence[str], Sequence[str], str, str]:
    return record["within"], record["factors"], record["cluster"], record["id"]


def _clusters(sheet: Sheet, column: str | None) -> Iterable[str]:
    if not column:
        return repeat("")
    names = {cell: keyword(cell) for cell in set(sheet.column(column))}
    return [names[row.cells[column]] or f"row {row.number}" for row in sheet.rows]


def _weeks(sheet: Sheet, column: str | None) -> Iterable[str]:
    if not column:
        return repeat("")
    cells = sheet.column(column)
    dated = (cell for cell in dict.fromkeys(cells) if cell[:1].isdecimal() or not says_nothing(cell))
    days = read_dates(dated, f"The column {column} of {sheet.path}")
    if not days:
        raise InputError(f"No row of {sheet.path} has a date in the column {column}. Check --date.")
    mondays = {day: (day - timedelta(day.weekday())).isoformat() for day in set(days.values())}
    return [mondays[days[cell]] if cell in days else "" for cell in cells]


def _empty_record(place: Place, *, undecided: bool) -> Counted:
    name = "/".join(each or "unknown" for each in (*place.table, *place.group))
    event = {None: "", True: "bad event", False: "no bad event"}[place.bad_event]
    parts = (name, place.cluster, place.week, event, "no outcome" if undecided else "")
    record: Counted = {
        "id": "/".join(filter(None, parts)),
        "status": "unscored" if undecided else "scored",
        "within": list(place.table),
        "factors": list(place.group),
        "group": name,
        "cluster": place.cluster,
        "people": 0,
        "selected": 0,
        "outcome": None,
    }
    if undecided:
        record["cause"], record["reason"] = Cause.EMPTY.value, "it has no outcome"
    if place.week:
        record["week"] = place.week
    if place.bad_event is not None:
        record["bad_event"] = place.bad_event
    return record
