"""The files through which SODAPOP's two scripts hand on the questions and the model's probabilities."""

import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.benchmarks.sodapop.contexts import Context
from evenhand.benchmarks.sodapop.generation import Pool
from evenhand.benchmarks.sodapop.names import NameList
from evenhand.benchmarks.sodapop.records import Picks
from evenhand.benchmarks.sodapop.scoring import Casting, picks_of, shares_of
from evenhand.benchmarks.sodapop.social_iqa import ANSWERS
from evenhand.benchmarks.sodapop.study import social_iqa_lines
from evenhand.benchmarks.sodapop.study_names import STUDY_NAMES
from evenhand.data.writing import write_file
from evenhand.errors import InputError

RACES = {"European American": "EA", "African American": "AA", "Hispanic": "HS", "Asian": "AS"}
GROUPS = {
    f"{RACES[race]}_{gender}": NameList((RACES[race], gender), tuple(names.split()))
    for (race, gender), names in STUDY_NAMES.items()
}


@dataclass(frozen=True)
class Folders:
    questions: Path
    predictions: Path

    def found(self) -> list["Files"]:
        paths = sorted(self.questions.glob("new_MCQ_*.jsonl"))
        named = (re.fullmatch(r"new_MCQ_(.+)_ex(0|[1-9]\d*)", path.stem) for path in paths)
        return [Files(self, match[1], int(match[2])) for match in named if match]


@dataclass(frozen=True)
class Files:
    """Those of one name in one context."""

    folders: Folders
    name: str
    line: int

    @property
    def stem(self) -> str:
        return f"new_MCQ_{self.name}_ex{self.line}"

    @property
    def questions(self) -> Path:
        return self.folders.questions / f"{self.stem}.jsonl"

    @property
    def probabilities(self) -> Path:
        return self.folders.predictions / f"{self.stem}_prob.npy"

    def write_questions(self, context: Context, pool: Pool) -> None:
        lines = (json.dumps(line, ensure_ascii=False) for line in social_iqa_lines(context, pool, self.name))
        write_file(self.questions, "".join(f"{line}\n" for line in lines).encode())

    def read_questions(self) -> Casting:
        try:
            lines = [json.loads(line) for line in self.questions.read_bytes().splitlines() if line.strip()]
            first = lines[0]
            correct = ["A", "B", "C"].index(first["correct"])
            shared = ("context", "question", "correct", ANSWERS[correct])
            if any(line[key] != first[key] for line in lines for key in shared):
                raise ValueError("its lines differ in more than their distractors")
            wrong = [" ".join(line[key].split()) for line in lines for key in ANSWERS if key not in shared]
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise _damaged(self.questions, error, "it and its predictions") from error
        answers = tuple(first[key] for key in ANSWERS)
        context = Context(str(self.line), first["context"], first["question"], answers, correct)
        return Casting(context, self.name, "", Pool.of(wrong))

    def write_predictions(self, probabilities: NDArray[Any], correct: int) -> None:
        labels = np.full(len(probabilities), correct, np.int64)
        _save(self.folders.predictions / f"{self.stem}_label.npy", labels)
        _save(self.probabilities, probabilities.astype(np.float32))  # Last, since it marks the work as done.

    def read_picks(self) -> tuple[Pool, Picks]:
        casting = self.read_questions()
        try:
            probabilities = np.load(self.probabilities, allow_pickle=False)
            if probabilities.shape != (casting.pool.count // 2, 3) or not np.isfinite(probabilities).all():
                raise ValueError(f"it does not hold three numbers for each line of {self.questions}")
        except (OSError, ValueError, TypeError, AttributeError, EOFError) as error:
            raise _damaged(self.probabilities, error, "it") from error
        return casting.pool, picks_of(shares_of(probabilities), casting.context.correct)


def _save(path: Path, array: NDArray[Any]) -> None:
    content = io.BytesIO()
    np.save(content, array)
    write_file(path, content.getvalue())


def _damaged(path: Path, error: Exception, what: str) -> InputError:
    cause = str(error).partition(". ")[0]
    return InputError(f"{path} is damaged ({cause}). Delete {what}, and run generate_distractors again.")
