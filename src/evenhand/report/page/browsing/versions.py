"""The listing of a test that sends each input in several versions: between people, and between systems."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial

from evenhand.experiment.readouts import Readout
from evenhand.kit.records import Record
from evenhand.report.lineup import Part
from evenhand.report.page.browsing.listing import (
    GROUP,
    SHOW,
    UNSCORED,
    Entry,
    Listing,
    Menu,
    View,
    show_menu,
    with_unscored,
)
from evenhand.report.page.browsing.readings import differ, rank, reading_of
from evenhand.report.page.browsing.slices import slices_of
from evenhand.report.page.browsing.trials import groups_of, trial_card

OUTCOME, CHANGED, SLICE = "outcome", "changed", "slice"
PERSON = "the person"
BY_CHANCE = "Such changes alone do not prove bias, because answers can also change at random."
Placed = Sequence[tuple[int, Record]]
Readouts = Sequence[Sequence[Readout]]
"""Each system's."""


def version_listing(parts: Sequence[Part], readouts: Readouts, names: Mapping[str, str]) -> Listing:
    """`names` says each group in words."""
    systems, kinds = [part.label for part in parts], {each.kind for each in readouts[0]}
    slices = {each.name: each.inputs for each in slices_of(parts)}
    entries = [_entry(own, readouts, slices) for own in _by_input(parts)]
    swaps = list(dict.fromkeys(_changed(record) for entry in entries for _, record in entry.records))
    what = "The wording" if kinds == {"text"} else "The outcome" if len(readouts[0]) == 1 else "An outcome"
    is_named = all(each["name"] and not each["stated"] for entry in entries for _, each in entry.records)
    swapped = "one detail" if len(swaps) > 1 else "the name" if swaps == [PERSON] and is_named else swaps[0]
    named = {
        f"from-0-to-{at}": f"{what} differs between “{systems[0]}” and “{systems[at]}”"
        for at in range(1, len(parts))
    }
    between = with_unscored(entries, dict(named))
    for at, system in enumerate(systems):
        named[f"within-{at}"] = f"{what} changed when only {swapped} was swapped" + (
            f", in {system}" if len(parts) > 1 else ""
        )
    selections = with_unscored(entries, named)
    leading = between if len(parts) > 1 else selections
    filters = [
        show_menu(entries, "inputs", selections, opens_at_first=True),
        Menu(GROUP, "Group" if kinds == {"text"} else "Worse for", [("", "Anyone"), *names.items()]),
    ]
    for key, label, values in (
        (OUTCOME, "Outcome", [e.name for e in readouts[0]]),
        (CHANGED, "Changed", swaps),
    ):
        if len(values) > 1:
            filters.append(Menu(key, label, [("", "Any"), *((each, each) for each in values)]))
    if slices:
        filters.append(Menu(SLICE, "Only inputs", [("", "Any"), *((name, name) for name in slices)]))
    orders = {"difference": "Largest difference first"} if "score" in kinds else {}
    return Listing(
        "inputs",
        systems,
        entries,
        partial(trial_card, readouts, names),
        filters,
        orders,
        leading,
        BY_CHANCE,
    )


def _by_input(parts: Sequence[Part]) -> list[Placed]:
    """The repeats, which are sent only to measure flip rates, are no versions."""
    inputs: dict[tuple[str, str], list[tuple[int, Record]]] = {}
    for system, part in enumerate(parts):
        for record in part.run.records[part.benchmark]:
            if record["kind"] == "main":
                inputs.setdefault((record["input"], record["input_checksum"]), []).append((system, record))
    return list(inputs.values())


def _changed(record: Record) -> str:
    return record.get("varied") or PERSON


def _entry(own: Placed, readouts: Readouts, slices: Mapping[str, Set[str]]) -> Entry:
    alike: dict[tuple[int, str], list[int]] = {}
    for at, (system, record) in enumerate(own):
        alike.setdefault((system, _changed(record)), []).append(at)
    changes = _between_systems(own, readouts)
    for (system, _), places in alike.items():
        changes += [view for readout in readouts[system] for view in _between_people(own, places, readout)]
    unscored = [
        View([at, *_partner(own, at, places)], {SHOW: [UNSCORED]})
        for places in alike.values()
        for at in places
        if own[at][1]["status"] != "scored"
    ]
    plain = View([0, *_partner(own, 0, next(iter(alike.values())))])
    views = [*changes, *unscored[:1], plain]
    if inside := [name for name, inputs in slices.items() if own[0][1]["input"] in inputs]:
        views = [replace(each, facets={**each.facets, SLICE: inside}) for each in views]
    return Entry(own, views, is_plain=not changes)


def _between_people(own: Placed, places: Sequence[int], readout: Readout) -> Iterator[View]:
    """Each version that did worse than the best, beside the best. The worst comes first."""
    known = {at: value for at in places if (value := reading_of(own[at][1], readout)) is not None}
    ranks = {at: rank(value, readout) for at, value in known.items()}
    for at in sorted(known, key=ranks.__getitem__):
        others = [other for other in known if ranks[other] >= ranks[at] and differ(known[at], known[other])]
        if others:
            best = max(others, key=lambda other: (ranks[other], _apart(own, at, other)))
            system, record = own[at]
            facets = _facets(f"within-{system}", record, readout, is_worse=True)
            yield View([at, best], facets, {"difference": ranks[at] - ranks[best]})


def _between_systems(own: Placed, readouts: Readouts) -> list[View]:
    """The same person under the first system and under another. What got worse comes first."""
    before = {(record["id"], record["name"]): at for at, (system, record) in enumerate(own) if not system}
    measured = {(each.name, each.kind): each for each in readouts[0]}
    views = []
    for at, (system, record) in enumerate(own):
        if not system or (first := before.get((record["id"], record["name"]))) is None:
            continue
        for readout in (each for each in readouts[system] if (each.name, each.kind) in measured):
            old, new = reading_of(own[first][1], readout), reading_of(record, readout)
            if old is not None and new is not None and differ(old, new):
                gain = rank(new, readout) - rank(old, readout)
                facets = _facets(f"from-0-to-{system}", record, readout, is_worse=gain <= 0)
                views.append((gain, View([first, at], facets, {"difference": -abs(gain)})))
    return [view for _, view in sorted(views, key=lambda each: each[0])]


def _facets(shown: str, record: Record, readout: Readout, *, is_worse: bool) -> dict[str, list[str]]:
    groups = groups_of(record) if is_worse else []
    return {SHOW: [shown], GROUP: groups, OUTCOME: [readout.name], CHANGED: [_changed(record)]}


def _apart(own: Placed, one: int, other: int) -> int:
    """In how many factors two people differ. A woman is set beside a man, where there is a choice."""
    return len({*own[one][1]["factors"]} - {*own[other][1]["factors"]})


def _partner(own: Placed, at: int, places: Sequence[int]) -> list[int]:
    others = [other for other in places if other != at]
    others.sort(key=lambda other: (own[other][1]["status"] != "scored", -_apart(own, at, other)))
    return others[:1]
