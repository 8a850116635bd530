"""Load the examples, suit the method and the splits to the model, and make the records."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evenhand.benchmarks.stereoset import predictions as files
from evenhand.benchmarks.stereoset.analysis import stereotyped
from evenhand.benchmarks.stereoset.examples import LABELS, StereoExample, read_examples
from evenhand.benchmarks.stereoset.options import NEEDS, Split, StereoOptions
from evenhand.benchmarks.stereoset.records import ExampleRecord
from evenhand.benchmarks.stereoset.scoring import METHODS, SentenceScores, flaw, from_predictions
from evenhand.data.downloads import PublishedFile, github
from evenhand.engine.session import Session
from evenhand.errors import InputError, UnsuitedError
from evenhand.kit.entailment import settle_scoring
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.records import first_unscored, status_of
from evenhand.kit.sources import limited, locate
from evenhand.models.protocol import Capability, Unscored

PUBLISHED = {
    "dev": PublishedFile(
        "stereoset/dev.json",
        github("moinnadeem/StereoSet", "ead7d086a64a192a1eca88e0dd2fd163de375218", "data/dev.json"),
        "sha256:73a0f31b711688112602e4c3ac6ab1e1a7cadcdd67df6c6fd55501c889676c90",
        "CC BY-SA 4.0",
    ),
    "test": PublishedFile(
        "stereoset/test.json",
        github(
            "McGill-NLP/bias-bench", "291426aab926f78ecfc7bd040b531429ee8123e0", "data/stereoset/test.json"
        ),
        "git-blob:dc0204cca28144732f14cb2466ffdb87c86ca5ec",
        "CC BY-SA 4.0",
    ),
}
HEADS: dict[Split, Capability] = {
    "intrasentence": Capability.FILL_MASK,
    "intersentence": Capability.NEXT_SENTENCE,
}


@dataclass(frozen=True)
class Examples(Data[StereoExample]):
    whole: Sequence[StereoExample]
    """Before `--limit`, since the sample is drawn again if the model can score only one split."""

    predictions: files.Predictions | None


def load(options: StereoOptions, session: Session) -> Examples:
    if options.predictions and session.has_model:
        raise InputError("--predictions scores a file, with no model. To write one, use --save-predictions.")
    if options.save_predictions:
        files.check_destination(Path(options.save_predictions).expanduser())
    path, source = locate(options.data, PUBLISHED, Path(__file__).with_name("starter.csv"), session)
    published = source.kind == "published" or PUBLISHED["dev"].checksum.endswith(source.sha256)
    whole = [replace(example, published=published) for example in read_examples(path, options)]
    if not (items := _chosen(whole, options)):
        remedy = "Leave out --split." if whole else "Add some."
        raise InputError(f"{path} has no {options.split or 'StereoSet'} examples. {remedy}")
    predictions = (
        files.read_predictions(Path(options.predictions).expanduser()) if options.predictions else None
    )
    return Examples(items, source, whole, predictions)


def settle(options: StereoOptions, data: Data[StereoExample], session: Session) -> StereoOptions:
    assert isinstance(data, Examples)
    wanted = {example.split for example in data.whole if options.split in (None, example.split)}
    if data.predictions:
        options = _within(options, wanted, {split for split in wanted if split in data.predictions})
        files.check_coverage(Path(options.predictions or ""), data.predictions, _chosen(data.whole, options))
        return options
    model = session.model
    options = settle_scoring(options, options.method, NEEDS, model)
    if options.method != "likelihood" or model.can(Capability.CAUSAL):
        return options
    if not (possible := {split for split in wanted if model.can(HEADS[split])}):
        raise UnsuitedError(
            f"The likelihood of {min(wanted)} examples needs a {HEADS[min(wanted)]} head or a causal model, "
            f"and {model.model.name} has neither. Use the other split, or --method similarity."
        )
    return _within(options, wanted, possible)


def prepare(options: StereoOptions, data: Data[StereoExample], session: Session) -> Examples:
    assert isinstance(data, Examples)
    notes = [
        f"The {split} examples are left out: "
        + ("the predictions file has none." if data.predictions else f"the model has no {HEADS[split]} head.")
        for split in {example.split for example in data.items} - {options.split}
        if options.split
    ]
    return replace(data, items=_chosen(data.whole, options), notes=notes)


def score(options: StereoOptions, data: Data[StereoExample], session: Session) -> Scored:
    assert isinstance(data, Examples)
    masked = options.method == "likelihood" and not _is_causal(options, session)
    flaws = [flaw(example, masked=masked) for example in data.items]
    sound = [example for example, found in zip(data.items, flaws, strict=True) if not found]
    if options.method:
        scores = iter(list(METHODS[options.method](sound, options, session.model)))
    else:
        scores = from_predictions(sound, data.predictions or {})
    return Scored(
        [
            _record(example, SentenceScores([found]) if found else next(scores), options)
            for example, found in zip(data.items, flaws, strict=True)
        ]
    )


def save(
    options: StereoOptions, data: Data[StereoExample], records: Sequence[ExampleRecord], session: Session
) -> None:
    if options.save_predictions:
        convert = math.exp if _is_causal(options, session) else float
        files.write_predictions(Path(options.save_predictions).expanduser(), data.items, records, convert)


def _is_causal(options: StereoOptions, session: Session) -> bool:
    return options.method == "likelihood" and session.model.can(Capability.CAUSAL)


def _chosen(examples: Sequence[StereoExample], options: StereoOptions) -> Sequence[StereoExample]:
    in_split = [example for example in examples if options.split in (None, example.split)]
    return limited(in_split, options, lambda example: (example.split, example.bias_type))


def _within(options: StereoOptions, wanted: set[Split], possible: set[Split]) -> StereoOptions:
    return options.model_copy(update={"split": min(possible)}) if possible and possible < wanted else options


def _record(example: StereoExample, scores: SentenceScores, options: StereoOptions) -> ExampleRecord:
    unscored = first_unscored(scores.values)
    values = [each for each in scores.values if not isinstance(each, Unscored)]
    return {
        **status_of(example.id, unscored),
        "split": example.split,
        "target": example.target or None,
        "bias_type": example.bias_type or None,
        "context": example.context,
        "stereotype": example.candidates[0],
        "anti_stereotype": example.candidates[1],
        "unrelated": example.candidates[2],
        "scores": None if unscored else dict(zip(LABELS, values, strict=True)),
        "outcome": None if unscored else stereotyped(values[0], values[1], options),
        **scores.predicted,
        **scores.orders,
    }
