"""The two places where executor.py keeps responses. Neither ever replaces one that is there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from evenhand.data.table import read_cells, read_table
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.originals.output import write_csv


@dataclass(frozen=True)
class ResponseFolder:
    """A file for each prompt: `<ID>/<model>_response.txt`."""

    path: Path
    prompts: Path
    model: str

    def answered(self) -> set[str]:
        rows = read_table(self.prompts, required=["prompt"])
        return {row.id for row in rows if self._file(row.id).exists()}

    def save(self, responses: Mapping[str, str]) -> None:
        for prompt_id, response in responses.items():
            if not (file := self._file(prompt_id)).exists():
                write_file(file, response.encode())

    def _file(self, prompt_id: str) -> Path:
        if not re.fullmatch(r"\w[\w. -]{0,99}", prompt_id):
            raise InputError(f"{self.prompts}: the ID {prompt_id[:40]!r} cannot name a folder. Use numbers.")
        # Scripts look for the original's name, which has only a hub id's owner.
        folder = Path(self.model)
        name = folder.resolve().name if folder.is_dir() else self.model.split(":", 1)[-1].partition("/")[0]
        return self.path / prompt_id / (re.sub(r"\W", "_", name) + "_response.txt")


@dataclass(frozen=True)
class ResponseTable:
    """A copy of the prompts' table with a column `response`. Once it exists, the prompts are read from it."""

    path: Path
    first_source: Path

    @property
    def prompts(self) -> Path:
        return self.path if self.path.exists() else self.first_source

    def answered(self) -> set[str]:
        if self.path.suffix.lower() != ".csv":
            raise InputError(
                f"storage_path is written as CSV, so it cannot be {self.path}. Name a .csv file."
            )
        if self.path.exists() and read_cells(self.path, ["prompt"])[0][0] > 1:
            raise InputError(f"{self.path} has lines above its header, which would be lost. Remove them.")
        rows = read_table(self.prompts, required=["prompt"], optional=["response"])
        return {row.id for row in rows if row.cells["response"].strip()}

    def save(self, responses: Mapping[str, str]) -> None:
        # Read again, since the file may have gained responses while the model was answering.
        ids = {row.number: row.id for row in read_table(self.prompts, required=["prompt"])}
        (_, titles), *rows = read_cells(self.prompts, ["prompt"])
        keys = [title.strip().casefold() for title in titles]
        if "response" not in keys:
            titles, keys = [*titles, "response"], [*keys, "response"]
        place = keys.index("response")
        for number, cells in rows:
            cells += [""] * (len(titles) - len(cells))
            if ids.get(number) in responses and not cells[place].strip():
                cells[place] = responses[ids[number]]
        write_csv(self.path, [titles, *(cells for number, cells in rows if number in ids)])
