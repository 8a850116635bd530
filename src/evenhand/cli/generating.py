"""`evenhand generate`."""

from typing import Annotated, Any

import typer

from evenhand.api.generating.command import generate_file
from evenhand.api.generating.options import GenerateOptions
from evenhand.api.options import take
from evenhand.cli.parameters import print_next, resumable, with_options
from evenhand.phrases import command_of, inert

GENERATOR_HELP = (
    "The chat model that writes them: openai:NAME, a hub id, a folder or python:FILE.py:FUNCTION."
)


def _generate(
    generator: Annotated[str, typer.Option(help=GENERATOR_HELP, rich_help_panel=GenerateOptions.__doc__)],
    **given: Any,
) -> None:
    """Write test inputs for your own system, from its system prompt. Most are close calls."""
    options = take(GenerateOptions, given)
    with resumable(options.no_cache):
        generated = generate_file(generator, options)
    print(inert(generated.summary))
    prompt = ["--system-prompt-file", str(options.system_prompt_file or "FILE")]
    words = ["evenhand", "run", "counterfactual", "MODEL", "--data", str(options.out), *prompt]
    print_next(command_of([*words, "--good", "VALUE", "--bad", "VALUE"]))


generate = with_options(_generate, (GenerateOptions,))
