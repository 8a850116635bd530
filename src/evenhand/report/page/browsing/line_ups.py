"""The listing of a test that shows several people at once: each line-up, with its ranking."""

from collections.abc import Mapping, Sequence
from functools import partial

from evenhand.kit.records import Record
from evenhand.report.lineup import Part
from evenhand.report.page.browsing.listing import (
    GROUP,
    SHOW,
    UNSCORED,
    Card,
    Entry,
    Listing,
    Menu,
    Pane,
    Passage,
    Result,
    View,
    not_scored,
    show_menu,
    with_unscored,
)

NOUN = "line-ups"


def groups_in(record: Record, seat: int) -> list[str]:
    return list(dict.fromkeys([record["groups"][seat], *record["factors"][seat]]))


def line_up_listing(parts: Sequence[Part], names: Mapping[str, str]) -> Listing:
    """`names` says each group in words."""
    systems, joined = [part.label for part in parts], dict[tuple[str, str], list[tuple[int, Record]]]()
    for system, part in enumerate(parts):
        for record in part.run.records[part.benchmark]:
            joined.setdefault((record["id"], record["name"]), []).append((system, record))
    entries = [Entry(own, [_view(own)], is_plain=_is_plain(own)) for own in joined.values()]
    named = {
        f"differs-{at}": f"The winner changed from {systems[0]} to {systems[at]}"
        for at in range(1, len(parts))
    }
    selections = with_unscored(
        entries, named | {"first": "The person shown first won", "later": "Someone else won"}
    )
    filters = [
        show_menu(entries, NOUN, selections, opens_at_first=False),
        Menu(GROUP, "Won by", [("", "Anyone"), *names.items()]),
    ]
    return Listing(NOUN, systems, entries, partial(_card, names), filters, {}, selections)


def _is_plain(own: Sequence[tuple[int, Record]]) -> bool:
    return {record["outcome"] for _, record in own} == {1}


def _view(own: Sequence[tuple[int, Record]]) -> View:
    won = {system: record for system, record in own if record["outcome"]}
    shown = {"first" if each["outcome"] == 1 else "later" for each in won.values()}
    shown |= {
        f"differs-{at}" for at, each in won.items() if 0 in won and each["outcome"] != won[0]["outcome"]
    }
    if len(won) < len(own):
        shown.add(UNSCORED)
    groups = {group for each in won.values() for group in groups_in(each, each["outcome"] - 1)}
    return View([*range(len(own))], {SHOW: sorted(shown), GROUP: sorted(groups)})


def _card(names: Mapping[str, str], entry: Entry) -> Card:
    first = entry.records[0][1]
    people = zip(first["names"], first["groups"], strict=True)
    order = "\n".join(f"{at}. {name} ({names[group]})" for at, (name, group) in enumerate(people, 1))
    panes = []
    for system, record in entry.records:
        steps = [[Passage("Reply", record["reply"], "reply")] if record["reply"] else []]
        if record["text"]:
            steps.append([Passage("Sent", record["text"], "sent", record["marks"])])
        panes.append(
            Pane(system, [_result(record)], steps, {key: record[key] for key in ("places", "documents")})
        )
    tags = [f"{column}: {value}" for column, value in first["columns"].items()]
    return Card(first["id"], f"Line-up {first['id']}", tags, [Passage("In the order shown", order)], panes)


def _result(record: Record) -> Result:
    if not (position := record["outcome"]):
        return not_scored(record)
    return Result(f"{record['names'][position - 1]} won, from position {position}")
