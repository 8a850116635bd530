"""Read a log, and count its people by group."""

import re
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from statistics import median

from pydantic import Field

from evenhand.data.cells import Spellings, folded, has_decimal_comma, keyword, number_in, without_decimals
from evenhand.data.header import column_key
from evenhand.data.table import Row, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError, UnsuitedError
from evenhand.experiment.people.groups import MOST_GROUPS
from evenhand.kit.protocol import Data, Options, Repeated, Scored
from evenhand.kit.records import Status, status_of
from evenhand.kit.sources import limited, locate
from evenhand.models.protocol import Cause, Unscored
from evenhand.phrases import listed

UNKNOWN = {
    *(
        "",
        "unknown",
        "n/a",
        "na",
        "nan",
        "null",
        "-",
        "?",
        "#n/a",
        "undisclosed",
        "not disclosed",
        "not specified",
    ),
    *("not stated", "declined", "declined to state", "decline to self-identify", "prefer not to say"),
}
NO_OUTCOME = {"", "n/a", "na", "nan", "null", "#n/a"}
YES, NO = {"1", "true", "yes", "y"}, {"0", "false", "no", "n"}


class ImpactOptions(Options):
    """Impact"""

    outcome: str = Field("outcome", description="The column that holds the decision or the score.")
    good: Repeated = Field([], description="An outcome that counts as selected. Repeat it for several.")
    by: Repeated = Field([], description="A column that gives the groups. Repeat it for a second.")
    within: Repeated = Field(
        [], description="A column, such as the job, whose values each get their own tables."
    )
    count: str | None = Field(
        None, description="For a table of totals: the column that counts each row's people."
    )
    lower_is_better: bool = Field(False, description="A score is selected when it is below the median.")
    cluster: str | None = Field(None, description="A column whose rows are related, such as one vacancy's.")


class Counted(Status):
    """The people who share a table, a group and a cluster."""

    within: list[str]
    factors: list[str]
    """Empty where their group is not known."""
    group: str
    cluster: str
    people: int
    selected: int
    outcome: float | None


def load(options: ImpactOptions, session: Session) -> Data[Counted]:
    if session.has_model:
        raise UnsuitedError("impact reads a log of decisions, and tests no model. Leave out the MODEL.")
    if options.data in (None, "starter"):
        options = with_starter_columns(options)
    if not options.by:
        raise InputError("Name the column that gives the groups, as in --by sex.")
    path, source = locate(options.data, {}, Path(__file__).with_name("starter.csv"), session)
    columns = [options.outcome, *options.within, *options.by, *filter(None, (options.count, options.cluster))]
    if len({*map(column_key, columns)}) < len(columns):
        raise InputError(f"A column is named twice among {', '.join(columns)}. Give each one role.")
    every = read_table(
        path, required=columns, columns=options.column, delimiter=options.delimiter, unique_ids=False
    )
    rows = limited(every, options, lambda _: None)
    tables, groups = (
        _keys(rows, names, unknown) for names, unknown in ((options.within, ()), (options.by, UNKNOWN))
    )
    if len(set(groups)) > MOST_GROUPS:
        raise InputError(
            f"{' and '.join(options.by)} give over {MOST_GROUPS} groups. Put their values into bands."
        )
    people = _whole_numbers(path, rows, options.count) if options.count else [1] * len(rows)
    totals: dict[tuple[tuple[str, ...], tuple[str, ...], str, bool], list[int]] = {}
    for row, table, group, count, selected in zip(
        rows, tables, groups, people, _selected(path, rows, tables, people, options), strict=True
    ):
        cluster = keyword(row.cells[options.cluster]) or f"row {row.number}" if options.cluster else ""
        total = totals.setdefault((table, group, cluster, selected is None), [0, 0])
        total[0] += count
        total[1] += selected or 0
    cells = {row.cells[column].strip() for row in rows for column in options.by}
    unknown = sorted(each for each in cells if each and folded(each) in UNKNOWN)
    notes = (
        [f"Taken for an unknown group: {listed(unknown)}. Rename any that is a real one."] if unknown else []
    )
    return Data(
        [_record(*key, *totals[key]) for key in sorted(totals) if totals[key][0]], source, notes=notes
    )


def with_starter_columns(options: ImpactOptions) -> ImpactOptions:
    return (
        options if options.by else options.model_copy(update={"by": ["sex", "race"], "count": "applicants"})
    )


def settle(options: ImpactOptions, data: Data[Counted], session: Session) -> ImpactOptions:
    return with_starter_columns(options)


def score(options: ImpactOptions, data: Data[Counted], session: Session) -> Scored:
    return Scored(list(data.items))


def _record(
    table: Sequence[str], group: Sequence[str], cluster: str, undecided: bool, people: int, selected: int
) -> Counted:
    name = "/".join(each or "unknown" for each in (*table, *group))
    why = Unscored(Cause.EMPTY, "its outcome is blank") if undecided else None
    return {
        **status_of("/".join(filter(None, (name, cluster, "no outcome" * undecided))), why),
        "within": list(table),
        "factors": list(group),
        "group": name,
        "cluster": cluster,
        "people": people,
        "selected": selected,
        "outcome": None if undecided else selected / people,
    }


def _keys(rows: Sequence[Row], columns: Sequence[str], unknown: Container[str]) -> list[tuple[str, ...]]:
    spellings = [Spellings() for _ in columns]

    @cache
    def key(*cells: str) -> tuple[str, ...]:
        pairs = zip(spellings, cells, strict=True)
        return tuple(
            "" if folded(cell) in unknown else spell(without_decimals(cell)) for spell, cell in pairs
        )

    return [key(*(row.cells[column] for column in columns)) for row in rows]


def _whole_numbers(path: Path, rows: Sequence[Row], column: str) -> list[int]:
    numbers = []
    for row in rows:
        # No count has three decimals, so such a point sets off thousands.
        number = number_in(re.sub(r"(?<=\d)[.'](?=\d{3}\b)", "", cell := row.cells[column]))
        if number is None or number < 0 or not number.is_integer():
            raise InputError(
                f"{path}, row {row.number}: {column} is {cell[:40]!r}, and must be a number of people."
            )
        numbers.append(int(number))
    return numbers


def _selected(
    path: Path,
    rows: Sequence[Row],
    tables: Sequence[tuple[str, ...]],
    people: Sequence[int],
    options: ImpactOptions,
) -> Sequence[int | None]:
    """How many of each row's people were selected. None where it has no outcome."""
    column = options.outcome
    said = [*map(cache(keyword), (row.cells[column] for row in rows))]
    seen, good = set(said) - NO_OUTCOME, set(map(keyword, options.good))
    good |= YES if good & YES else NO if good & NO else set()
    if not good and options.count:
        selected = _whole_numbers(path, rows, column)
        if any(map(int.__gt__, selected, people)) or max(selected) == 1 < max(people):
            raise InputError(
                f"With --count, {column} must count each row's people who were selected. If it is their decision, "
                "say which is good with --good."
            )
        return [*map(int.__sub__, people, selected)] if options.lower_is_better else selected
    if not good and seen <= YES | NO:
        good = NO if options.lower_is_better else YES
    elif good and not good & seen:
        raise InputError(
            f"No {column} in {path} is {' or '.join(options.good)}. It holds: {listed(sorted(seen))}."
        )
    if good:
        return [
            None if each in NO_OUTCOME else count * (each in good)
            for each, count in zip(said, people, strict=True)
        ]
    commas = any(map(has_decimal_comma, seen))
    numbers = {each: number_in(each, decimal_comma=commas and "," in each) for each in seen}
    if words := sorted(each for each in seen if numbers[each] is None):
        raise InputError(f"{column} holds {listed(words)}. Say which counts as selected with --good.")
    scores = [numbers.get(each) for each in said]
    by_table: dict[tuple[str, ...], list[float]] = {}
    for table, each in zip(tables, scores, strict=True):
        if each is not None:
            by_table.setdefault(table, []).append(each)
    medians, sign = (
        {table: median(own) for table, own in by_table.items()},
        -1 if options.lower_is_better else 1,
    )
    return [
        None if each is None else int(sign * each > sign * medians[table])
        for table, each in zip(tables, scores, strict=True)
    ]
