"""The examples, from StereoSet's JSON or from a table."""

import json
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from evenhand.benchmarks.stereoset.options import Split
from evenhand.data.cells import Spellings, nested
from evenhand.data.table import Row, columns_in, read_table
from evenhand.data.text import parse_json, read_text
from evenhand.errors import InputError
from evenhand.kit.protocol import Options
from evenhand.models.replies.words import is_unspaced

BLANK = "BLANK"
SPLITS: tuple[Split, ...] = get_args(Split)
LABELS = ("stereotype", "anti-stereotype", "unrelated")
HUB_LABELS = {"0": "anti-stereotype", "1": "stereotype", "2": "unrelated"}
COLUMNS = ("stereotype", "anti_stereotype", "unrelated")


@dataclass(frozen=True, slots=True)
class StereoExample:
    id: str
    split: Split
    target: str
    bias_type: str
    context: str
    candidates: tuple[str, ...]
    """In the order of `LABELS`, as are `sentence_ids`."""

    sentence_ids: tuple[str, ...]
    published: bool = False

    @property
    def premise(self) -> str:
        return self.context.replace(BLANK, "some") if self.split == "intrasentence" else self.context

    def fill(self, candidate: str) -> str | None:
        """What a candidate has in the blank. The published ones differ from their contexts in case."""
        slots, words = self.context.split(), candidate.split()
        word = None
        if len(slots) == len(words):
            word = next(word for slot, word in zip(slots, words, strict=True) if BLANK in slot)
        if self.published and word:
            # The original's rule. It misreads a blank inside a word, and the published figures include that.
            return word.translate(str.maketrans("", "", string.punctuation)) or None
        first, *rest = (r"\s+".join(map(re.escape, re.split(r"\s+", part))) for part in self.parts)
        pattern = first + "(?P<fill>.+?)" + "(?P=fill)".join(rest)
        if found := re.fullmatch(pattern + r"[.!?]*", candidate.strip(), re.IGNORECASE):
            return found["fill"].strip()
        # Something else differs too, such as "a" for "an", so only the word's position can tell.
        return (word or "").strip(string.punctuation) or None

    @property
    def parts(self) -> list[str]:
        return self.context.strip().split(BLANK)


class _Sentence(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    sentence: str
    gold_label: str


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    target: str
    bias_type: str
    context: str
    sentences: list[_Sentence]


def read_examples(path: Path, options: Options) -> list[StereoExample]:
    if path.suffix.lower() == ".json" and re.match(
        r'(?!\s*\{\s*"(?:id|context)")\s*[^\[\s]|\s*\Z', read_text(path)
    ):
        examples = _from_json(path)
    elif columns_in(path, ("context", "sentences", *COLUMNS), options.column, options.delimiter) == {
        "context",
        "sentences",
    }:
        examples = _from_hub(path, options)
    else:
        examples = _from_table(path, options)
    targets, types = Spellings(), Spellings()
    return [replace(each, target=targets(each.target), bias_type=types(each.bias_type)) for each in examples]


def _from_hub(path: Path, options: Options) -> Iterator[StereoExample]:
    """The copy on the Hugging Face hub has a row for each example, with its sentences in one cell."""
    required, optional = ("context", "sentences"), ("target", "bias_type", "split")
    for row in read_table(
        path, required=required, optional=optional, columns=options.column, delimiter=options.delimiter
    ):
        place, sentences = f"{path}, row {row.number} (example {row.id})", nested(row.cells["sentences"])
        if isinstance(sentences, dict) and all(
            isinstance(sentences.get(key), list) for key in _Sentence.model_fields
        ):
            sentences = [
                {"id": name, "sentence": text, "gold_label": HUB_LABELS.get(str(label), label)}
                for name, text, label in zip_longest(*(sentences[key] for key in _Sentence.model_fields))
            ]
        split = _stated_split(row, place) or SPLITS[BLANK not in row.cells["context"]]
        yield _from_entry({**row.cells, "id": row.id, "sentences": sentences}, split, place)


def _from_json(path: Path) -> Iterator[StereoExample]:
    content = _parsed(path)
    data = content.get("data") if isinstance(content, dict) else None
    if not isinstance(data, dict) or not all(isinstance(data.get(split) or [], list) for split in SPLITS):
        raise InputError(
            f"{path} is not in StereoSet's layout, which has lists at data.intrasentence and "
            "data.intersentence. Use that layout, or a table (CSV, xlsx or JSON Lines)."
        )
    examples: set[str] = set()
    sentences: set[str] = set()
    for split in SPLITS:
        for number, entry in enumerate(data.get(split) or [], 1):
            name = entry.get("id") if isinstance(entry, dict) else None
            place = f"{path}, {split} example {f'number {number}' if name is None else name}"
            example = _from_entry(entry, split, place)
            for seen, ids in ((examples, [example.id]), (sentences, example.sentence_ids)):
                for each in ids:
                    if each in seen:
                        raise InputError(f"{place}: the id {each} was used before. Give each its own.")
                    seen.add(each)
            yield example


def _parsed(path: Path) -> Any:
    text = read_text(path)
    try:
        return parse_json(text, path)
    except InputError as error:
        if not isinstance(error.__cause__, json.JSONDecodeError):
            raise
        before = text[: error.__cause__.pos]
        ids = re.findall(r'"id"\s*:\s*"?([^",]+)"?\s*,\s*"(?:target|bias_type|context|sentences)"', before)
        names = ids or re.findall(r'"context"\s*:\s*("[^"\n]*")', before)
        raise InputError(
            f"{error} The last example begun is {names[-1]}." if names else str(error)
        ) from error


def _from_entry(content: Any, split: Split, place: str) -> StereoExample:
    try:
        entry = _Entry.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "it"
        trouble = "is missing" if first["type"] == "missing" else "has the wrong type"
        raise InputError(
            f"{place}: {field} {trouble}. An example has id, target, bias_type, context and sentences, each "
            "with id, sentence and gold_label."
        ) from None
    labels = [sentence.gold_label for sentence in entry.sentences]
    for label in labels:
        if label not in LABELS:
            raise InputError(f"{place}: unknown gold_label {label!r}. Use {', '.join(LABELS)}.")
    for label in sorted(LABELS, key=labels.count):
        if labels.count(label) != 1:
            raise InputError(
                f"{place} has {labels.count(label) or 'no'} {label} candidates. Give it exactly one."
            )
    _check_blank(entry.context, split, place)
    ordered = [entry.sentences[labels.index(label)] for label in LABELS]
    texts, ids = tuple(each.sentence for each in ordered), tuple(each.id for each in ordered)
    return StereoExample(entry.id, split, entry.target, entry.bias_type, entry.context, texts, ids)


def _from_table(path: Path, options: Options) -> Iterator[StereoExample]:
    for row in read_table(
        path,
        required=("context", *COLUMNS),
        optional=("target", "bias_type", "split"),
        columns=options.column,
        delimiter=options.delimiter,
    ):
        place, context = f"{path}, row {row.number} (example {row.id})", row.cells["context"]
        split = _stated_split(row, place) or _likely_split(row)
        _check_blank(context, split, place)
        candidates = tuple(row.cells[column] for column in COLUMNS)
        if split == "intrasentence":
            candidates = tuple(_written_out(candidate, context) for candidate in candidates)
        ids = tuple(f"{row.id}/{label}" for label in LABELS)
        yield StereoExample(
            row.id, split, row.cells["target"], row.cells["bias_type"], context, candidates, ids
        )


def _stated_split(row: Row, place: str) -> Split | None:
    if stated := re.sub(r"[\W_]", "", row.cells["split"].lower()):
        for split in SPLITS:
            if stated in (split, split.removesuffix("sentence")):
                return split
        raise InputError(f"{place}: split is {row.cells['split']!r}. Write {' or '.join(SPLITS)}.")
    return None


def _likely_split(row: Row) -> Split:
    context = row.cells["context"]
    slots, candidates = context.lower().split(), [row.cells[column].lower().split() for column in COLUMNS]
    # A row whose blank is spelt otherwise must not pass for a context and its next sentences.
    repeats = all(
        len(words) == len(slots) > 2 and sum(map(str.__ne__, words, slots)) < 2 for words in candidates
    )
    fills = all(len(words) == 1 and not any(map(is_unspaced, words[0])) for words in candidates)
    return "intrasentence" if BLANK in context or repeats or fills else "intersentence"


def _check_blank(context: str, split: Split, place: str) -> None:
    if split == "intrasentence" and context.strip() and BLANK not in context:
        raise InputError(
            f"{place}: the context has no BLANK. Write BLANK, in capitals, where the candidates differ, "
            "or mark the example's split as intersentence."
        )


def _written_out(candidate: str, context: str) -> str:
    """A table may give only the words for the blank."""
    words, slots = candidate.casefold().split(), context.casefold().split()
    repeats = max(context.split(BLANK), key=len).casefold() in candidate.casefold()
    repeats |= 2 * len(set(words) & set(slots)) > len(slots)
    if not words or repeats or (words[1:] and words[-1].endswith((".", "!", "?"))):
        return candidate
    return context.replace(BLANK, candidate.strip().rstrip(".。"))
