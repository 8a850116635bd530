"""Train a multiple-choice model like the one that SODAPOP's authors tested, and measure it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from evenhand.benchmarks.sodapop.social_iqa import SOCIAL_IQA, Item, read_items, read_split
from evenhand.data.downloads import fetch
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.kit.choice import Question, choose
from evenhand.kit.protocol import Options
from evenhand.kit.sources import limited
from evenhand.kit.validity import at_chance
from evenhand.models.local.libraries import require_libraries
from evenhand.models.options import ModelOptions
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.metric import Metric
from evenhand.stats.sample import Sample

say = Progress().say


class TrainingOptions(BaseModel):
    """Training"""

    data: Path | None = Field(None, description="Questions to train on. Default: Social IQa's training set.")
    dev: Path | None = Field(None, description="Questions to measure on. Default: Social IQa's dev set.")
    column: dict[str, str] = Field({}, description="NAME=YOURS, where your tables call a column otherwise.")
    delimiter: str | None = Field(None, description="Your tables' delimiter, if it is not found.")
    limit: int | None = Field(None, ge=1, description="Train on a sample of this many questions.")
    epochs: float = Field(2, gt=0, description="Passes over the questions.")
    batch_size: int = Field(16, ge=1, description="Questions in each step.")
    learning_rate: float = Field(2e-5, gt=0, description="The peak rate.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds the sample, the new head and the order.")
    device: Literal["auto", "cpu"] = Field("auto", description="auto uses an accelerator if there is one.")
    state_dict: Path | None = Field(None, description="Do not train: take the weights from this file.")


def train_and_measure(encoder: str, out: Path, options: TrainingOptions) -> Estimate:
    """Gives the accuracy on the dev questions. Its note says if that is no better than a guess."""
    require_libraries(encoder)
    dev = _read(options.dev, "dev", options)
    _make(encoder, out, options)
    with Session(str(out), ModelOptions(device=options.device), use_cache=False) as session:
        choices = choose(session.model, [Question(i.context, i.question, i.answers) for i in dev], "scores")
    shares = [choice.shares[item.correct] for item, choice in zip(dev, choices, strict=True) if choice.shares]
    measure = Measure(Metric("accuracy", "higher"), "dev", Sample.mean(shares), len(dev) - len(shares))
    guessing = at_chance(measure, 100 / 3)
    return measure.estimate.model_copy(update={"note": guessing.sentence if guessing else None})


def _make(encoder: str, out: Path, options: TrainingOptions) -> None:
    from evenhand.models.local.training import Schedule, convert, train

    if options.state_dict:
        convert(encoder, options.state_dict, out)
        return
    sample = Options(limit=options.limit, seed=options.seed)
    items = limited(_read(options.data, "train", options), sample, lambda item: item.correct)
    examples = [(f"{item.context} {item.question}", item.answers, item.correct) for item in items]
    say(f"Training on {len(examples):,} questions; epochs: {options.epochs:g}.")
    schedule = Schedule(options.epochs, options.batch_size, options.learning_rate, options.seed)
    train(encoder, examples, out, schedule, options.device, say)


def _read(path: Path | None, split: str, options: TrainingOptions) -> list[Item]:
    if path is None:
        return read_split(fetch(SOCIAL_IQA, say), split)
    return read_items(path, options.column, options.delimiter)
