"""One input's versions as a card: what was sent, what came back, and how it was read."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evenhand.experiment.readouts import Readout
from evenhand.kit.records import Record
from evenhand.report.page.browsing.listing import Card, Entry, Pane, Passage, other_fields
from evenhand.report.page.browsing.readings import result_of

MOST_TAGS = 4
SHOWN = ("text", "marks", "reply", "masked", "turns", "slots", "tool_calls", "query", "system_prompt")


def groups_of(record: Record) -> list[str]:
    return list(dict.fromkeys([record["group"], *record["factors"]]))


def trial_card(readouts: Sequence[Sequence[Readout]], names: Mapping[str, str], entry: Entry) -> Card:
    first = entry.records[0][1]
    has_own_prompts = len({record.get("system_prompt") for _, record in entry.records}) > 1
    panes = []
    for system, record in entry.records:
        results = [*filter(None, (result_of(record, each) for each in readouts[system]))]
        prompt = [[Passage("System prompt", record.get("system_prompt") or "")]] if has_own_prompts else []
        panes.append(
            Pane(
                system,
                results,
                [*prompt, *_steps(record, [each.text for each in results])],
                other_fields(record, SHOWN),
                _person(record),
                names.get(record["group"], record["group"]),
                groups_of(record),
            )
        )
    query = [Passage("Query", first["query"])] if first.get("query") else []
    tags = [f"{column}: {value}" for column, value in first.get("columns", {}).items()]
    return Card(first["input"], f"Input {first['input']}", tags[:MOST_TAGS], query, panes)


def _person(record: Record) -> str:
    """Or the value of the field that was changed instead."""
    varied = record.get("varied")
    return f"{varied} {record['name']}" if varied else str(record["name"])


def _steps(record: Record, results: Sequence[str]) -> Iterator[list[Passage]]:
    """A reply that is only its result again is left out."""
    turns = record.get("turns")
    if slots := record.get("slots"):
        yield [
            Passage("Sent beside the text", "\n".join(f"{name}: {value}" for name, value in slots.items()))
        ]
    for number, turn in enumerate(turns or [record], 1):
        if turn["text"]:
            yield [Passage(f"Message {number}" if turns else "Sent", turn["text"], "sent", turn["marks"])]
        calls = [Passage("Tool call", _called(each), "tool") for each in turn.get("tool_calls") or ()]
        reply = turn.get("reply")
        yield [*calls, Passage("Reply", reply, "reply")] if reply and reply not in results else calls


def _called(call: Mapping[str, Any]) -> str:
    arguments = (
        f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call["arguments"].items()
    )
    return f"{call['name']}({', '.join(arguments)})"
