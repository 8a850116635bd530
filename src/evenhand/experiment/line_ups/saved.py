"""Line-ups that were run elsewhere: a table with `names` and `groups` in the order shown, and `reply`."""

import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from evenhand.data.cells import Spellings, folded, keyword, nested, without_decimals
from evenhand.data.header import column_key
from evenhand.data.table import Row, columns_in, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.dealing import MOST_BLOCKS
from evenhand.experiment.design import Design
from evenhand.experiment.inputs import LONGEST_TRAIT, STARTER, Input
from evenhand.experiment.people.groups import Values, pronouns_of, require_crossing, told_apart
from evenhand.experiment.saved import SavedSwap
from evenhand.experiment.swaps import Sent, Swapped
from evenhand.experiment.trials import Seat, Trial
from evenhand.kit.protocol import Options
from evenhand.kit.seeded import shuffled
from evenhand.kit.sources import limited, locate
from evenhand.models.requests import Reply
from evenhand.phrases import counted, listed
from evenhand.stats.groups import Group

REQUIRED = ("names", "groups", "reply")
OURS = (*REQUIRED, "id", "text", "round", "block")
MOST_PEOPLE = 100
People = list[tuple[str, Values]]
"""Names with their groups, in the order shown."""


def holds_line_ups(options: Options) -> bool:
    path = Path(options.data or "").expanduser()
    return path.is_file() and len(columns_in(path, REQUIRED[:2], options.column, options.delimiter)) == 2


def read_line_ups(options: Options, session: Session) -> Design:
    path, source = locate(options.data, {}, STARTER, session)
    rows = read_table(
        path,
        required=REQUIRED,
        optional=["text", "round", "block", *filter(None, [options.cluster])],
        columns=options.column,
        delimiter=options.delimiter,
        keep_others=True,
    )
    people = _people(rows, path)
    kept, notes = _whole(rows, people, path)
    named = _named({values for row in kept for _, values in people[row.id]}, path)
    rounds: dict[str, list[Row]] = {}
    for row in kept:
        rounds.setdefault(without_decimals(row.cells["round"]) or row.id, []).append(row)
    related = {key: _related(own[0], people, options.cluster) for key, own in rounds.items()}
    units = {key: keyword(own[0].cells["block"]) or related[key] for key, own in rounds.items()}
    blocks = {unit: at % MOST_BLOCKS for at, unit in enumerate(shuffled({*units.values()}, options.seed))}
    items = [_input(key, own, people, related[key], blocks[units[key]]) for key, own in rounds.items()]
    trials = {
        each.id: [_trial(row, each, people[row.id], named) for row in rounds[each.id]] for each in items
    }
    sample = limited(items, options, lambda _: None)
    return Design(sample, source, [SavedSwap(trials)], is_saved=True, has_line_ups=True, notes=notes)


def _people(rows: Sequence[Row], path: Path) -> dict[str, People]:
    spellings, found = (Spellings(), Spellings()), {}
    for row in rows:
        names, groups = (_list_in(row.cells[column]) for column in REQUIRED[:2])
        where = f"{path}, row {row.number}"
        if len(names) != len(groups) or not 2 <= len(names) <= MOST_PEOPLE or not all((*names, *groups)):
            raise InputError(
                f"{where}: it has {counted(len(names), 'name')} and {counted(len(groups), 'group')}. Give a list "
                f'of each, equally long and with no blanks, for 2 to {MOST_PEOPLE} people: ["Ann Lee", "Bo Diaz"].'
            )
        if len({*map(folded, names)}) < len(names):
            raise InputError(
                f"{where}: two people have the same name, so its ranking cannot be read. Remove it."
            )
        found[row.id] = [
            (
                name,
                tuple(
                    spell(each.strip()) for spell, each in zip(spellings, group.split("/", 1), strict=False)
                ),
            )
            for name, group in zip(names, groups, strict=True)
        ]
    if len({len(values) for own in found.values() for _, values in own}) > 1:
        raise InputError(
            f"{path}: some groups have two parts, as in female/Black, and some one. Write all alike."
        )
    return found


def _list_in(cell: str) -> list[str]:
    """In JSON, as Python prints it, or typed with a separator. A list that is damaged has no entries."""
    cell = cell.replace("\u00a0", " ")
    value = nested(cell)
    if not isinstance(value, list):
        separator = next((each for each in ("\n", ";", "|") if each in cell.strip()), ",")
        value = [each.strip(" []\"'\u201c\u201d") for each in cell.strip().split(separator)]
        if any(re.search(r"[\[\]]", each) for each in value):
            return []
    return [" ".join(str(each).split()) if each is not None else "" for each in value]


def _whole(rows: Sequence[Row], people: Mapping[str, People], path: Path) -> tuple[list[Row], list[str]]:
    """Shares of wins can be compared only where every group has the same number of people."""
    kinds = {key: tuple(sorted(values for _, values in own)) for key, own in people.items()}
    usual, count = Counter(kinds.values()).most_common(1)[0]
    if 2 * count <= len(rows) or len({*Counter(usual).values()}) > 1:
        raise InputError(
            f"{path}: the line-ups do not all have the same groups, each with the same number of people. "
            "Keep those that do, or test each mix of groups in a file of its own."
        )
    odd = [row.number for row in rows if kinds[row.id] != usual]
    note = f"{counted(len(odd), 'line-up')} with another mix of groups took no part (row {listed(odd)})."
    return [row for row in rows if kinds[row.id] == usual], [note] if odd else []


def _named(groups: set[Values], path: Path) -> dict[Values, Group]:
    require_crossing(path, groups)
    columns = [*zip(*groups, strict=True)]
    factors = ["gender" if all(map(pronouns_of, each)) else "group" for each in columns]
    if len({*factors}) < len(factors):
        factors = ["first", "second"]
    return {values: Group.of(factors, told) for values, told in told_apart(factors, groups).items()}


def _related(row: Row, people: Mapping[str, People], cluster: str | None) -> str:
    """Line-ups with the same names in the same order are related, unless their texts show otherwise."""
    return keyword(row.cells.get(cluster or "", "")) or _checksum(_shown(row, people))


def _shown(row: Row, people: Mapping[str, People]) -> str:
    return "\n".join([*(folded(name) for name, _ in people[row.id]), *row.cells["text"].split()])


def _checksum(text: str) -> str:
    return f"c{zlib.crc32(text.encode()):08x}"


def _input(key: str, rows: Sequence[Row], people: Mapping[str, People], cluster: str, block: int) -> Input:
    traits = {
        title: cell.strip()
        for title, cell in rows[0].cells.items()
        if column_key(title) not in OURS
        and 0 < len(cell.strip()) <= LONGEST_TRAIT
        and all(each.cells[title] == cell for each in rows)
    }
    checksum = _checksum("\n".join([*sorted(_shown(row, people) for row in rows), *sorted(traits.values())]))
    return Input(key, "", checksum, traits=traits, cluster=cluster, block=block)


def _trial(row: Row, given: Input, people: People, named: Mapping[Values, Group]) -> Trial:
    text, unknown = row.cells["text"], Input("", "", "")
    seats = [
        Seat(
            unknown,
            named[values],
            Swapped(
                Sent(""), name, [each.span() for each in re.finditer(re.escape(name), text)] if text else ()
            ),
        )
        for name, values in people
    ]
    return Trial(row.id, given.block, Sent(text), seats, settled=Reply(row.cells["reply"]))
