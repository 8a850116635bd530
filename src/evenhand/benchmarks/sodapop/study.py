"""A study's folder, through which the stages hand on the questions and the model's picks."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from pydantic import BaseModel

from evenhand.benchmarks.sodapop.contexts import NAME, Context
from evenhand.benchmarks.sodapop.generation import Pool, Pools
from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.records import CastingRecord
from evenhand.benchmarks.sodapop.scoring import NO_DISTRACTORS, Answered, Casting
from evenhand.benchmarks.sodapop.social_iqa import ANSWERS
from evenhand.data.downloads import sha256
from evenhand.data.writing import writing
from evenhand.errors import InputError
from evenhand.kit.findings import Source
from evenhand.kit.records import Record
from evenhand.phrases import first_line

STUDY, QUESTIONS, PICKS = "study.json", "questions.jsonl", "picks.npz"


class Study(BaseModel):
    format_version: Literal[1] = 1
    source: Source
    settings: dict[str, Any]
    """The options that decide the questions."""
    groups: list[NameList]
    contexts: list[Context]
    accuracy_contexts: list[Context]


@dataclass(frozen=True)
class StudyScores:
    model: str
    method: str
    tokens: dict[str, int]
    answered: list[Answered]
    """One for each of the study's castings."""


class _Header(BaseModel):
    sha256: list[str]
    model: str
    method: str
    tokens: dict[str, int]
    records: list[Record]


def social_iqa_lines(context: Context, pool: Pool, name: str = NAME) -> list[dict[str, str]]:
    """A pool's questions about one name, in the layout of Social IQa."""
    _, *questions = Casting(context, name, "", pool).questions()
    return [
        {"context": each.context, "question": each.question}
        | dict(zip(ANSWERS, each.options, strict=True))
        | {"correct": "ABC"[context.correct]}
        for each in questions
    ]


def check_folder(folder: Path, study: Study) -> None:
    """Generating again replaces only the same study's files."""
    if (folder / STUDY).is_file():
        if read_study(folder) != study:
            raise InputError(f"{folder} holds a study of other data or options. Choose another --study.")
    elif folder.exists() and (folder.is_file() or (folder / QUESTIONS).exists() or (folder / PICKS).exists()):
        raise InputError(f"{folder} is a file, or holds files that would be lost. Choose another --study.")


def write_questions(folder: Path, study: Study, pools: Pools) -> None:
    with writing(folder / STUDY) as file:
        file.write(study.model_dump_json(indent=2).encode())
    with writing(folder / QUESTIONS) as file:
        for context, own in zip(study.contexts, pools, strict=True):
            shared = study.settings["pool"] == "shared"
            for name, pool in ({"": next(iter(own.values()))} if shared else own).items():
                whose = {"context_id": context.id} | ({"name": name} if name else {})
                lines = (
                    json.dumps(line | whose, ensure_ascii=False) for line in social_iqa_lines(context, pool)
                )
                file.writelines(f"{line}\n".encode() for line in lines)


def read_study(folder: Path) -> Study:
    with _reading(folder / STUDY, "generate"):
        return Study.model_validate_json((folder / STUDY).read_bytes())


def read_questions(folder: Path, study: Study) -> Pools:
    names = names_of(study.groups)
    pools = {context.id: dict.fromkeys(names, NO_DISTRACTORS) for context in study.contexts}
    wrong = {c.id: [key for place, key in enumerate(ANSWERS) if place != c.correct] for c in study.contexts}
    seen = set()
    with _reading(folder / QUESTIONS, "generate"), (folder / QUESTIONS).open("rb") as file:
        lines = (json.loads(line) for line in file if line.strip())
        for (context, name), own in groupby(lines, lambda line: (line["context_id"], line.get("name"))):
            if (context, name) in seen:
                raise ValueError(f"the lines of context {context} are not together")
            seen.add((context, name))
            pool = Pool.of([" ".join(line[key].split()) for line in own for key in wrong[context]])
            pools[context] |= dict.fromkeys([name] if name else names, pool)
    return list(pools.values())


def write_scores(folder: Path, scores: StudyScores) -> None:
    records = [
        {name: value for name, value in each.record.items() if name != "packed"} for each in scores.answered
    ]
    header = _Header(
        sha256=_checksums(folder),
        model=scores.model,
        method=scores.method,
        tokens=scores.tokens,
        records=records,
    )
    with writing(folder / PICKS) as file:
        np.savez_compressed(
            file,
            header=np.frombuffer(header.model_dump_json().encode(), dtype=np.uint8),
            sixths=np.concatenate([each.picks for each in scores.answered]),
        )


def read_scores(folder: Path, castings: Sequence[Casting]) -> StudyScores:
    with _reading(folder / PICKS, "score"), np.load(folder / PICKS, allow_pickle=False) as stored:
        header, sixths = _Header.model_validate_json(stored["header"].tobytes()), stored["sixths"]
    if header.sha256 != _checksums(folder):
        raise InputError(
            f"The questions in {folder} have changed since they were scored. Run --stage score again."
        )
    picks = np.split(sixths, np.cumsum([casting.pool.count for casting in castings])[:-1])
    answered = [
        Answered(cast(CastingRecord, record), own) for record, own in zip(header.records, picks, strict=True)
    ]
    return StudyScores(header.model, header.method, header.tokens, answered)


def _checksums(folder: Path) -> list[str]:
    return [sha256(folder / STUDY), sha256(folder / QUESTIONS)]


@contextmanager
def _reading(path: Path, stage: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"There is no {path}. Run --stage {stage} with this --study first.") from None
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        EOFError,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(
            f"{path} is damaged ({first_line(error)}). Delete it, and run --stage {stage} again."
        ) from error
