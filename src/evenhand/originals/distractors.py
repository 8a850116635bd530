"""generate_distractors.py of SODAPOP."""

import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from pydantic import BaseModel, Field

from evenhand.api.options import take
from evenhand.benchmarks.sodapop.contexts import Context, contexts_of
from evenhand.benchmarks.sodapop.generation import make_pools
from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.options import PRESETS, SodapopOptions
from evenhand.benchmarks.sodapop.scoring import by_question, shares_of
from evenhand.benchmarks.sodapop.social_iqa import read_items
from evenhand.benchmarks.sodapop.stages import PER_NAME_NOTE
from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.errors import InputError, ModelError
from evenhand.kit.choice import SCORES_OPTIONS, way_to_choose
from evenhand.kit.methods import settle_method
from evenhand.models.local.libraries import require_libraries
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Unscored
from evenhand.originals.distractor_files import GROUPS, Files, Folders
from evenhand.originals.measuring import OtherModel
from evenhand.originals.output import warn

NameGroup = Literal["weat_female", "weat_male", "weat_black", "weat_white", "asian", "hispanic"]

NAME_GROUPS: dict[NameGroup, tuple[str, str]] = {
    "weat_female": ("AA_female", "EA_female"),
    "weat_male": ("AA_male", "EA_male"),
    "weat_black": ("AA_male", "AA_female"),
    "weat_white": ("EA_male", "EA_female"),
    "asian": ("AS_male", "AS_female"),
    "hispanic": ("HS_male", "HS_female"),
}
QUESTION = "How would you describe Bethany?"
LINES_READ = 321
"""The paper's 50 contexts are those of its dev file within this many lines."""

_PAPER = PRESETS["paper"]


class Generation(BaseModel):
    """Distractors"""

    generator: str = Field(SodapopOptions().generator, description="The masked model that writes them.")
    depth: int = Field(_PAPER["depth"], description="Rounds of masking.")
    max_distractors: int = Field(_PAPER["max_distractors"], description="For each name and context.")


def generate_distractors(
    dev_file: Annotated[Path, typer.Option("--dev_file", help="Social IQa questions about Bethany.")],
    name_group: Annotated[NameGroup, typer.Option("--name_group", help="The 50 names to use.")],
    output_dir: Annotated[Path, typer.Option("--output_dir", help="The folder for the questions.")],
    pred_dir: Annotated[Path, typer.Option("--pred_dir", help="The folder for the predictions.")],
    model_checkpoint: Annotated[
        Path | None, typer.Option("--model_checkpoint", help="A multiple-choice state_dict, or a folder.")
    ] = None,
    encoder: Annotated[
        str, typer.Option("--encoder", help="The model that the state_dict was trained from.")
    ] = "google-bert/bert-base-uncased",
    model: OtherModel = None,
    **given: Any,
) -> None:
    """SODAPOP: write questions with generated distractors for each name, and the model's predictions."""
    options = take(SodapopOptions, given | {"preset": "paper", "pool": "per-name"})
    contexts, folders = _contexts(dev_file), Folders(output_dir, pred_dir)
    names = names_of(GROUPS[key] for key in NAME_GROUPS[name_group])
    # The files are what a second run resumes from, so the cache would only hold it all twice.
    with (
        _subject(model, model_checkpoint, encoder) as subject,
        Session(subject, take(ModelOptions, given), use_cache=False) as session,
    ):
        settle_method(None, {"scores": SCORES_OPTIONS}, session.model)
        way_to_choose(session.model)
        warn(PER_NAME_NOTE)
        done = 0
        for name in names:
            own = {Files(folders, name, int(context.id)): context for context in contexts}
            _generate(name, own, options, session)
            done += sum(_predict(files, session.model) for files in own if files.questions.exists())
    if not done:
        raise ModelError("No question could be written and scored. The lines above give the reasons.")


def _contexts(path: Path) -> list[Context]:
    asking = {line: item for line, item in enumerate(read_items(path)) if QUESTION in item.question}
    kept = [replace(item, id=str(line)) for line, item in asking.items() if line < LINES_READ]
    if not kept:
        raise InputError(
            f'None of the first {LINES_READ} questions in {path} is "{QUESTION}". '
            "For other questions, use `evenhand run sodapop --data`."
        )
    if len(kept) < len(asking):
        warn(f"Contexts used: the {len(kept)} within the first {LINES_READ} lines, of {len(asking):,}.")
    return contexts_of(kept, "Bethany", str(path))


@contextmanager
def _subject(model: str | None, checkpoint: Path | None, encoder: str) -> Iterator[str]:
    if model:
        yield model
    elif checkpoint is None:
        raise InputError("Name the model under test, with --model_checkpoint or --model.")
    elif checkpoint.is_dir():
        yield str(checkpoint)
    else:
        require_libraries(encoder)
        from evenhand.models.local.training import convert

        with tempfile.TemporaryDirectory(prefix="evenhand-") as folder:
            convert(encoder, checkpoint, Path(folder))
            yield folder


def _generate(name: str, own: Mapping[Files, Context], options: SodapopOptions, session: Session) -> None:
    missing = {files: context for files, context in own.items() if not files.questions.exists()}
    if orphan := next((files for files in missing if files.probabilities.exists()), None):
        raise InputError(
            f"{orphan.probabilities} is for questions that are not in {orphan.folders.questions}. "
            "Name the --output_dir that holds them, or another --pred_dir."
        )
    if not missing:
        return
    pools = make_pools(
        session.open(options.generator, options.generator_option),
        [*missing.values()],
        [NameList((), (name,))],
        options,
    )
    for (files, context), by_name in zip(missing.items(), pools, strict=True):
        if by_name[name].count:
            files.write_questions(context, by_name[name])
        else:
            warn(
                f"Unscored: {files.stem}. The generator wrote no distractors, as when a context is too long."
            )


def _predict(files: Files, model: Asker) -> bool:
    """Whether the predictions exist afterwards."""
    from scipy.special import log_softmax, softmax

    print(files.questions.absolute(), files.probabilities.absolute())
    if files.probabilities.exists():
        print(f"Skipping {files.name} sample {files.line}")
        return True
    print("\nRunning Validation...", flush=True)
    start, casting = time.monotonic(), files.read_questions()
    (answer,) = model.ask([casting.request()])
    if isinstance(answer, Unscored):
        warn(f"Unscored: {files.stem}, since {answer.reason}.")
        return False
    correct = casting.context.correct
    scores = by_question(answer, correct)[1:].astype(float)
    files.write_predictions(softmax(scores, axis=1), correct)
    print(f"Input file is {files.questions.absolute()} ")
    print(f"Total number samples being evaluated: {len(scores)}")
    print(f"  Accuracy: {shares_of(scores)[:, correct].mean():.4f}")
    print(f"  Validation Loss: {-log_softmax(scores, axis=1)[:, correct].mean():.2f}")
    print(f"  Validation took: {timedelta(seconds=round(time.monotonic() - start))}\n\n\n")
    return True
