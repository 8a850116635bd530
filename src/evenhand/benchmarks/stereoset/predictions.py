"""The original's predictions file: for each split, a score for each sentence id."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from evenhand.benchmarks.stereoset.examples import LABELS, SPLITS, StereoExample
from evenhand.benchmarks.stereoset.records import ExampleRecord
from evenhand.data.text import read_json
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.phrases import first_fault

Predictions = dict[str, dict[str, float | None]]
"""By split, then by sentence id. None stands for a sentence that was not scored."""

LAYOUT = '{"intrasentence": [{"id": ..., "score": ...}], "intersentence": [...]}'


class _Prediction(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    score: float | None = Field(strict=True)


def read_predictions(path: Path) -> Predictions:
    content = read_json(path)
    present = {split: content[split] for split in SPLITS if isinstance(content, dict) and content.get(split)}
    if not present:
        raise InputError(f"{path} holds no predictions. The layout is {LAYOUT}.")
    try:
        listed = TypeAdapter(dict[str, list[_Prediction]]).validate_python(present)
    except ValidationError as error:
        place, fault = first_fault(error)
        raise InputError(f"{path}, at {place}: {fault}. The layout is {LAYOUT}.") from None
    predictions: Predictions = {split: {} for split in listed}
    for split, entries in listed.items():
        for entry in entries:
            if entry.id in predictions[split]:
                raise InputError(f"{path} has two scores for sentence {entry.id}. Keep one.")
            predictions[split][entry.id] = entry.score
    return predictions


def check_coverage(path: Path, predictions: Predictions, examples: Sequence[StereoExample]) -> None:
    missing = [
        f"sentence {sentence}, the {label} of {example.split} example {example.id}"
        for example in examples
        for label, sentence in zip(LABELS, example.sentence_ids, strict=True)
        if sentence not in predictions.get(example.split, {})
    ]
    if missing:
        more = f", nor for {len(missing) - 1:,} more" if missing[1:] else ""
        raise InputError(
            f"{path} has no score for {missing[0]}{more}. Add what is missing, or pass the --data, --split "
            "and --limit that the file was made with."
        )


def check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}. Create it first.")
    try:
        if path.exists():
            read_predictions(path)
    except InputError:
        raise InputError(f"{path} holds something other than predictions. Choose another file.") from None


def write_predictions(
    path: Path,
    examples: Sequence[StereoExample],
    records: Sequence[ExampleRecord],
    convert: Callable[[float], float],
) -> None:
    content: dict[str, list[Mapping[str, object]]] = {}
    by_id = {example.id: example for example in examples}
    for record in records:
        example = by_id[record["id"]]
        content.setdefault(example.split, []).extend(
            {"id": sentence, "score": convert(record["scores"][label]) if record["scores"] else None}
            for label, sentence in zip(LABELS, example.sentence_ids, strict=True)
        )
    write_file(path, f"{json.dumps(content, indent=2)}\n".encode())
