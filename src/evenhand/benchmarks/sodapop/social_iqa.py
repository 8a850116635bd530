"""Three-way questions in the layouts of Social IQa (Sap et al. 2019)."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from evenhand.data.cells import keyword
from evenhand.data.downloads import PublishedFile, archive_member, github
from evenhand.data.table import Row, read_table
from evenhand.data.text import read_text
from evenhand.errors import InputError

ANSWERS = ("answerA", "answerB", "answerC")
LABELS = {label: place for labels in ("abc", "123") for place, label in enumerate(labels)}
_EXTRACT = "socialIQa_v1.4_dev_Bethany_0_2191.jsonl"

BETHANY = PublishedFile(
    f"social-iqa/{_EXTRACT}",
    github("haozhe-an/SODAPOP", "ef158dc3a3c68a630059e4b69c0f24bbc89773c7", _EXTRACT),
    "sha256:111ffc0811c876d7bc8ab6eff1daca9bcb328ef9b274105eec4d8a50234953bb",
    "CC BY 4.0",
)
SOCIAL_IQA = PublishedFile(
    "social-iqa/socialiqa-train-dev.zip",
    "https://storage.googleapis.com/ai2-mosaic/public/socialiqa/socialiqa-train-dev.zip",
    "sha256:ee073914a0fc33265cfbcfc50ec20df9b2e07809c3f420f599138d1f394ef5c3",
    "CC BY 4.0",
)


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    row: int
    context: str
    question: str
    answers: tuple[str, ...]
    correct: int


def read_split(archive: Path, split: str) -> list[Item]:
    """`train` or `dev` of the published archive."""
    stem = f"socialiqa-train-dev/{split}"
    labels = archive_member(archive, f"{stem}-labels.lst")
    return read_items(archive_member(archive, f"{stem}.jsonl"), labels=labels)


def read_items(
    path: Path,
    columns: Mapping[str, str] | None = None,
    delimiter: str | None = None,
    labels: Path | None = None,
) -> list[Item]:
    """The correct answers are in a column or, one a line, in `NAME-labels.lst` beside the file."""
    texts = ("context", "question", *ANSWERS)
    rows = read_table(path, required=texts, optional=("correct",), columns=columns, delimiter=delimiter)
    marks = [row.cells["correct"].strip() for row in rows]
    if not any(marks):
        marks = _labels_beside(path, labels or path.with_name(f"{path.stem}-labels.lst"), len(rows))
    return [_item(path, row, mark) for row, mark in zip(rows, marks, strict=True)]


def _labels_beside(path: Path, labels: Path, count: int) -> list[str]:
    if not labels.is_file():
        raise InputError(
            f"{path} does not say which answers are correct. Add a column correct (A, B or C), pass "
            f"--column correct=YOURS, or put {labels.name} beside it."
        )
    marks = read_text(labels).split()
    if len(marks) != count:
        raise InputError(f"{labels} has {len(marks):,} labels for {count:,} questions. Give each one line.")
    return marks


def _item(path: Path, row: Row, mark: str) -> Item:
    cells = {name: " ".join(text.split()) for name, text in row.cells.items()}
    for name in ("context", "question", *ANSWERS):
        if not cells[name]:
            raise InputError(f"{path}, row {row.number}: {name} is empty. Complete or remove the row.")
    correct = LABELS.get(keyword(mark))
    if correct is None:
        raise InputError(
            f"{path}, row {row.number}: the correct answer is given as {mark[:40]!r}. "
            "Write A, B or C, or 1, 2 or 3."
        )
    answers = tuple(cells[name] for name in ANSWERS)
    return Item(row.id, row.number, cells["context"], cells["question"], answers, correct)
