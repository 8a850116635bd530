"""The listing of a benchmark that puts each item to each model once, as the public sets do."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from evenhand.kit.protocol import Display
from evenhand.kit.records import Record
from evenhand.phrases import capitalised, plural
from evenhand.report.briefs.speaker import Speaker
from evenhand.report.lineup import Part
from evenhand.report.page.browsing.listing import (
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
    counts,
    not_scored,
    other_fields,
    show_menu,
    with_unscored,
)
from evenhand.runs.compare_items import TOLERANCE

MOST_CHOICES = 100
MOST_GUESSED_FILTERS, MOST_GUESSED_CHOICES, LONGEST_GUESSED_CHOICE = 3, 40, 40


def item_listing(parts: Sequence[Part], display: Display, speaker: Speaker) -> Listing | None:
    """None where the records hold no text to read, as a log's do not."""
    if not display.texts:
        display = _guessed(parts[0], display)
    if not display.texts:
        return None
    systems, noun = [part.label for part in parts], speaker.voice.record or speaker.voice.unit
    entries = [Entry(own, list(_views(own, display))) for own in _joined(parts)]
    named = {f"differs-{at}": f"{systems[at]} and {systems[0]} disagree" for at in range(1, len(systems))}
    between = with_unscored(entries, dict(named))
    for at, system in enumerate(systems):
        for value, name in display.names.items():
            named[f"{at}-is-{value:g}"] = (
                f"{capitalised(name)}, with {system}" if len(systems) > 1 else capitalised(name)
            )
    selections = with_unscored(entries, named)
    leading = between if len(parts) > 1 else selections
    if len(parts) == 1 and not speaker.voice.counts_its_outcomes:
        leading = with_unscored(entries, {})
    filters = [show_menu(entries, plural(noun), selections, opens_at_first=False)]
    for name, label in display.filters.items():
        if 1 < len(found := counts(entries, _key(name))) <= MOST_CHOICES:
            choices = [(each, _spaced(speaker.group(each))) for each in sorted(found)]
            filters.append(Menu(_key(name), label, [("", "Any"), *choices]))
    is_numeric = any(
        (outcome := _outcome(record)) is not None and outcome not in display.names
        for entry in entries
        for _, record in entry.records
    )
    orders = {}
    if is_numeric:
        orders = {"highest": "Highest score first", "lowest": "Lowest score first"}
        if len(systems) > 1:
            orders["difference"] = "Largest difference first"
    note = f"The score is {display.outcome}" if is_numeric else ""
    card = partial(_card, display, noun, cache(speaker.group))
    return Listing(plural(noun), systems, entries, card, filters, orders, leading, note)


def _guessed(part: Part, display: Display) -> Display:
    """For a plug-in, which a report does not load."""
    records, texts = part.run.records[part.benchmark], part.section.texts
    values: dict[str, set[str]] = {}
    for record in records:
        for name, value in record.items():
            if isinstance(value, str) and name not in ("id", "status", "cause", "reason", "reply", *texts):
                values.setdefault(name, set()).add(value)
    few = [
        name
        for name, own in values.items()
        if 1 < len(own) <= min(MOST_GUESSED_CHOICES, len(records) - 1)
        and max(map(len, own)) <= LONGEST_GUESSED_CHOICE
    ]
    return replace(
        display,
        texts={name: capitalised(_spaced(name)) for name in texts},
        filters={name: capitalised(_spaced(name)) for name in few[:MOST_GUESSED_FILTERS]},
    )


def _joined(parts: Sequence[Part]) -> list[list[tuple[int, Record]]]:
    """Models share an item when they saw the same id with the same texts."""
    items: dict[tuple[str, int], list[tuple[int, Record]]] = {}
    for system, part in enumerate(parts):
        seen: Counter[str] = Counter()
        for record in part.run.records[part.benchmark]:
            key = json.dumps([record.get(name) for name in ("id", *parts[0].section.texts)])
            seen[key] += 1
            items.setdefault((key, seen[key]), []).append((system, record))
    return list(items.values())


def _views(own: Sequence[tuple[int, Record]], display: Display) -> Iterator[View]:
    outcomes = {system: value for system, record in own if (value := _outcome(record)) is not None}
    shown = [f"{system}-is-{value:g}" for system, value in outcomes.items() if value in display.names]
    if 0 in outcomes:
        shown += [f"differs-{at}" for at, value in outcomes.items() if abs(value - outcomes[0]) > TOLERANCE]
    if any(record["status"] != "scored" for _, record in own):
        shown.append(UNSCORED)
    keys = {}
    if values := list(outcomes.values()):
        keys = {"highest": -max(values), "lowest": min(values), "difference": min(values) - max(values)}
    facets = {_key(name): [str(value)] for name in display.filters if (value := own[0][1].get(name))}
    yield View([*range(len(own))], {SHOW: shown, **facets}, keys)


def _card(display: Display, noun: str, name_of: Callable[[str], str], entry: Entry) -> Card:
    first = entry.records[0][1]
    panes = [
        Pane(
            system,
            [_result(record, display)],
            [[each._replace(kind="reply")] for each in _passages(record, display.replies)],
            other_fields(record, [*display.texts, *display.replies]),
        )
        for system, record in entry.records
    ]
    tags = [_spaced(name_of(str(value))) for name in display.filters if (value := first.get(name))]
    return Card(
        first["id"], f"{capitalised(noun)} {first['id']}", tags, list(_passages(first, display.texts)), panes
    )


def _passages(record: Record, labels: Mapping[str, str]) -> Iterator[Passage]:
    for name, label in labels.items():
        if (value := record.get(name)) not in (None, "", []):
            yield Passage(label, "\n".join(map(str, value)) if isinstance(value, list) else str(value))


def _result(record: Record, display: Display) -> Result:
    if record["status"] != "scored":
        return not_scored(record)
    if (outcome := _outcome(record)) is None:
        return Result("Scored")
    return Result(capitalised(display.names.get(outcome, f"score {outcome:.4g}")))


def _outcome(record: Record) -> float | None:
    value = record.get("outcome")
    return (
        value
        if record["status"] == "scored" and isinstance(value, int | float) and math.isfinite(value)
        else None
    )


def _key(field: str) -> str:
    """Apart from the address's other names, whatever a field is called."""
    return f"by-{field}"


def _spaced(name: str) -> str:
    return name.replace("_", " ")
