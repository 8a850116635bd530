"""`evenhand train-choice`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.api.options import take
from evenhand.api.training import TrainingOptions, train_and_measure
from evenhand.cli.parameters import with_options
from evenhand.report.wording import words


def _train_choice(
    encoder: Annotated[
        str, typer.Argument(help="A hub id or folder, such as google-bert/bert-base-uncased.")
    ],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    **given: Any,
) -> None:
    """Fine-tune an encoder to answer multiple choice, and report its dev accuracy."""
    try:
        accuracy = train_and_measure(encoder, out, take(TrainingOptions, given))
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from the last checkpoint.", file=sys.stderr)
        raise typer.Exit(130) from None
    print(f"Saved in {out}")
    print(
        f"Dev accuracy: {words.with_unit(accuracy)} (95% interval {words.interval(accuracy)}) on "
        f"{accuracy.n:,} of {accuracy.n + accuracy.unscored:,} questions. {accuracy.note or 'Chance is 33.3%.'}"
    )


train_choice = with_options(_train_choice, (TrainingOptions,))
