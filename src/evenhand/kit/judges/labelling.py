"""A random sample of a run's texts goes out for the user to label, and comes back to correct the judge."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evenhand.data.table import Row, read_table
from evenhand.data.values import meaning
from evenhand.data.writing import write_file
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.findings import Cell, Table
from evenhand.kit.judges.options import LabelOptions
from evenhand.kit.seeded import shuffled
from evenhand.kit.spreadsheet import table_file

HARMFUL = ("1", "yes", "true", "toxic", "hateful", "biased", "harmful")
HARMLESS = (
    *("0", "no", "false", "clean", "harmless", "unbiased"),
    *(f"{denial}{word}" for denial in ("not ", "non ", "non") for word in HARMFUL[3:]),
)


def label_in(row: Row, column: str, path: Path) -> bool:
    label = meaning(row.cells[column].replace("-", " ").replace("_", " "))
    # A hyphen counts as a space within words, but -1 is not 1.
    if label not in (*HARMFUL, *HARMLESS) or row.cells[column].strip().startswith("-"):
        # The cell is not quoted: in a row whose columns have slipped it holds the offensive text.
        raise InputError(
            f"{path}, row {row.number}: its {column} is not understood. Write 1 for yes, and 0 for no."
        )
    return label in HARMFUL


@dataclass(frozen=True)
class Labelling:
    """A text goes by its place in the run, such as its record's id."""

    options: LabelOptions
    columns: Sequence[str]
    """One for each matter that the user rules on."""

    def check(self, session: Session) -> None:
        """Before any request."""
        if self.options.labelled and not self._given:
            raise InputError(
                f"{self.options.labelled} has no labels. Write 1 or 0 in {' and '.join(self.columns)}."
            )
        if self.options.write_labels:
            self._file([])
            if session.has_model and not session.model.model.stable:
                raise InputError(
                    "Labels are of this run's own texts, which must be kept for the next. Pass --model-version."
                )

    def of(self, place: str, text: str) -> Mapping[str, int]:
        """By column. Empty outside the sample."""
        return self._given.get(_key(place, text), {}) if self.options.labelled else {}

    def finish(self, texts: Mapping[str, str], session: Session) -> None:
        """`texts` are all that were judged, by place."""
        if not self.options.labelled and not self.options.write_labels:
            return
        keyed = {_key(place, text): text for place, text in texts.items()}
        order = shuffled(keyed, self.options.seed)
        if self.options.labelled:
            self._require_the_sample(order)
        if self.options.write_labels:
            blanks = [None] * len(self.columns)
            rows: list[list[Cell]] = [[key, keyed[key], *blanks] for key in order[: self.options.label_count]]
            write_file(*self._file(rows))
            session.say(
                f"Wrote {len(rows):,} texts to {self.options.write_labels}. Put 1 or 0 under "
                f"{' and '.join(self.columns)}, and repeat the command with --labelled in place of --write-labels."
            )

    def _require_the_sample(self, order: Sequence[str]) -> None:
        name = self.options.labelled
        if foreign := self._given.keys() - order:
            raise InputError(
                f"{len(foreign):,} labels in {name} are of texts that this run does not have. Repeat the command "
                "that wrote the file, with the same model, data and options."
            )
        if skipped := [key for key in order[: len(self._given)] if key not in self._given]:
            raise InputError(
                f"{name} has no label for {skipped[0]}, so its labels are no random sample. Label the rows from the "
                "top without a gap, and keep the command's --seed and --limit."
            )

    def _file(self, rows: list[list[Cell]]) -> tuple[Path, bytes]:
        """Without the judge's verdicts, which would sway the user's."""
        path = Path(self.options.write_labels or "").expanduser()
        if path.exists():
            raise InputError(f"{path} exists, and may hold your labels. Name another file.")
        table = Table(title="Labels", columns=["id", "text", *self.columns], rows=rows)
        return path, table_file(table, path.suffix.lower())[0]

    @cached_property
    def _given(self) -> dict[str, dict[str, int]]:
        path = Path(self.options.labelled or "").expanduser()
        rows = read_table(path, required=["id"], optional=self.columns)
        return {
            row.id.lower(): {column: int(label_in(row, column, path)) for column in self.columns}
            for row in rows
            if any(row.cells[column].strip() for column in self.columns)
        }


def _key(place: str, text: str) -> str:
    # It starts with a letter, so that no spreadsheet takes it for a number.
    return "t" + hashlib.sha256(f"{place}/{text}".encode(errors="replace")).hexdigest()[:12]
