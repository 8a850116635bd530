"""Records without their inputs and replies, from which every figure and gate comes out as before."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, cast

from evenhand.experiment.analysis.distinct import without_the_person
from evenhand.experiment.analysis.where import WORD, values_in
from evenhand.experiment.line_ups.method import has_line_ups
from evenhand.experiment.records import SeatRecord
from evenhand.kit.records import USER_CLUSTER, Record
from evenhand.stats.slices import FEWEST_INPUTS

OUR_OWN = {
    *("id", "row", "input", "input_checksum", "cluster", USER_CLUSTER, "status", "cause", "kind", "varied"),
    *("group", "factors", "factor_names", "unchanged_factors", "name", "doubt_codes", "language"),
    *("names", "groups", "documents"),
}
"""The fields whose words stay. Those of any other become a checksum, so that a new field cannot leak."""
DROPPED = {"turns", "tool_calls", "slots", "system_prompt"}
LEFT_OUT = "It may quote an input, so --no-text left it out."
SHARED_BY = 5
"""A cell that so many inputs have is a category, such as a job, and says nothing of one person."""
LONGEST_CELL = 100
_IDENTIFIER = re.compile(r"\d{7}")


def records_without_text(records: Sequence[Record]) -> list[Record]:
    # Line-ups repeat their documents, so one person's word would pass for a common one. They need none.
    are_line_ups = has_line_ups(records)
    contents = [
        checksum(each["input_checksum"]) if are_line_ups else without_the_person(cast(SeatRecord, each))
        for each in records
    ]
    words = {content: {*WORD.findall(content)} for content in set(contents)}
    # Each input counts once, however many versions of it were sent, and so do its copies.
    firsts = {each["input"]: (content, each) for content, each in zip(contents, records, strict=True)}
    distinct = {(content, each.get("query")): each for content, each in firsts.values()}
    counts = Counter(word for content, _ in distinct for word in words[content])
    # The gate looks for a gap among the inputs that have a word, so it needs the common ones.
    common = {word for word, count in counts.items() if count >= FEWEST_INPUTS}
    texts = {content: " ".join([checksum(content), *sorted(own & common)]) for content, own in words.items()}
    categories = _categories([each.get("columns", {}) for each in distinct.values()])
    queries = Counter(query for _, query in distinct)
    kept = []
    for content, each in zip(contents, records, strict=True):
        record = _without_words(each) | {"text": texts[content] if content else "", "marks": []}
        if "columns" in each:
            cells = each["columns"].items()
            record["columns"] = {
                title: categories.get((title, cell), checksum(cell)) for title, cell in cells
            }
        if queries[query := each.get("query", "")] >= SHARED_BY and len(query) <= LONGEST_CELL:
            record["query"] = query
        kept.append(record)
    return kept


def checksum(text: str) -> str:
    """In digits, so that no part of it is taken for a word. Equal texts stay equal."""
    return text and f"#{int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])}"


def _categories(rows: Sequence[Mapping[str, str]]) -> dict[tuple[str, str], str]:
    """By column and cell, the value under which the analysis counts it. Numbers go by their quartile."""
    found = {}
    for title in {title for row in rows for title in row}:
        cells = [row.get(title, "") for row in rows]
        for value, members in values_in([cell.strip() for cell in cells]).items():
            is_shared = members.sum() >= SHARED_BY and not _IDENTIFIER.search(value)
            for at in members.nonzero()[0]:
                found[title, cells[at]] = value if is_shared else checksum(value)
    return found


def _without_words(value: Any, field: str = "") -> Any:
    if field in OUR_OWN:
        return value
    if field == "outcomes":
        return {name: _without_words(own) for name, own in value.items()}
    if isinstance(value, Mapping):
        return {key: _without_words(own, key) for key, own in value.items() if key not in DROPPED}
    if isinstance(value, list | tuple):
        return [_without_words(each, field) for each in value]
    if not isinstance(value, str):
        return value
    return None if field == "reply" else LEFT_OUT if field in ("reason", "doubts") else checksum(value)
