"""The distinct inputs of one swap, in the random order in which the claims take them."""

from functools import cached_property
from hashlib import sha256
from itertools import filterfalse

import numpy as np

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.dealing import turn_of
from evenhand.experiment.records import SeatRecord
from evenhand.kit.records import USER_CLUSTER
from evenhand.stats.blocks import Codes
from evenhand.stats.sample import Numbers


class DistinctInputs:
    """Copies of an input are one row, since pasting it again is no further evidence."""

    def __init__(self, answers: Answers, seed: int) -> None:
        self.answers = answers
        firsts: dict[str, SeatRecord] = {}
        for each in answers.records:
            if each["input"] not in firsts or each["group"] < firsts[each["input"]]["group"]:
                firsts[each["input"]] = each
        ordered = sorted(firsts.values(), key=lambda each: turn_of(each["input"], _cluster(each), seed))
        rows: dict[tuple[bytes, str], int] = {}
        self.records: list[SeatRecord] = []
        """One of each row."""
        self.row_of: dict[str, int] = {}
        keys: dict[str, tuple[bytes, str]] = {}
        for each in ordered:
            content = without_the_person(each) or each["input_checksum"] or each["input"]
            key = sha256(content.encode(errors="replace")).digest(), each.get("query", "")
            if "copy_of" in each:
                key = keys.setdefault(each["copy_of"], key)
            self.row_of[each["input"]] = rows.setdefault(key, len(rows))
            if len(rows) > len(self.records):
                self.records.append(each)
        self.blocks = np.unique([each["block"] for each in self.records], return_inverse=True)[1]
        units = np.array([_cluster(each) or f"/{each['input']}" for each in self.records])
        self.clusters = np.cumsum(np.r_[True, units[1:] != units[:-1]]) - 1

    def __len__(self) -> int:
        return len(self.records)

    @property
    def copies(self) -> int:
        return len(self.row_of) - len(self)

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """Each row's cell in each of the inputs' other columns."""
        cells = [columns_of(each) for each in self.records]
        titles = dict.fromkeys(title for each in cells for title in each)
        return {title: [each.get(title, "") for each in cells] for title in titles}

    def table(self, values: Numbers, draws: int) -> Numbers:
        """From a value for each answer: the means by row, cell and draw. One NaN makes its mean NaN."""
        shape = (len(self), len(self.answers.cells), draws)
        places = (self._rows * shape[1] + self.answers.layout.cells) * draws + self._numbers % draws
        sums, counts = (np.bincount(places, each, np.prod(shape)) for each in (values, None))
        means: Numbers = np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)
        return means.reshape(shape)

    @cached_property
    def draws(self) -> int:
        """2 where every input has two answers for each group, and no second factor serves instead."""
        if len(self.answers.groups) > len(self.answers.cells):
            return 1
        return 2 if np.isfinite(self.table(np.zeros(len(self._rows)), 2)).all() else 1

    @cached_property
    def _rows(self) -> Codes:
        return np.array([self.row_of[each["input"]] for each in self.answers.records])

    @cached_property
    def _numbers(self) -> Codes:
        """How many answers of the same input and group came before."""
        layout = self.answers.layout
        seats = layout.inputs * len(self.answers.cells) + layout.cells
        order = np.argsort(seats, kind="stable")
        numbers = np.empty(len(seats), int)
        numbers[order] = np.arange(len(seats)) - np.searchsorted(seats[order], seats[order])
        return numbers


def without_the_person(record: SeatRecord) -> str:
    """In lower case. A saved answer marks only the whole name, so its parts are taken out too."""
    text, starts = record["text"], [0, *(end for _, end in record["marks"])]
    ends = [*(start for start, _ in record["marks"]), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(starts, ends, strict=True)).lower()
    name = set() if record["stated"] or "varied" in record else set(record["name"].lower().split())
    words = rest.split()
    return " ".join(filterfalse(name.__contains__, words) if any(part in rest for part in name) else words)


def columns_of(record: SeatRecord) -> dict[str, str]:
    """Runs of earlier releases have only the query."""
    query = {"query": record["query"]} if "query" in record else {}
    return query | {title: str(cell).strip() for title, cell in record.get("columns", {}).items()}


def _cluster(record: SeatRecord) -> str:
    """Runs of earlier releases have it under another name."""
    return record.get("cluster") or str(record.get(USER_CLUSTER) or "")
