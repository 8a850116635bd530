"""The `evenhand` command. It parses, calls the API and prints."""

import atexit
import gc
import io
import sys
import traceback
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from evenhand.errors import EvenhandError
from evenhand.phrases import inert
from evenhand.version import VERSION

# Each command's module, its function there, its panel in --help, and its help. A module is imported only
# when its command is used, which keeps --help quick.
COMMANDS = {
    "run": ("measuring", "run", "Commands", "Test your own system, or run one public set."),
    "fix": ("fixing", "fix", "Commands", "Find a change that closes a gap, and confirm it."),
    "generate": ("generating", "generate", "Commands", "Write test inputs from your system prompt."),
    "init": ("auditing", "init", "Commands", "Write an audit file, to gate a change with one command."),
    "audit": ("measuring", "audit", "Commands", "Run an audit file, or the public sets that suit a model."),
    "compare": ("deciding", "compare", "Commands", "Show how a new run differs from a baseline."),
    "check": ("deciding", "check", "Commands", "Gate a release on a run, for CI."),
    "report": ("reporting", "report", "Commands", "Write runs as HTML, Markdown, CSV, LaTeX or figures."),
    "list": ("inventory", "list_benchmarks", "Commands", "Show the benchmarks and their data."),
    "data": ("inventory", "data", "Commands", "Download and verify the published data."),
    "cache": ("inventory", "cache", "Commands", "Show the answer cache's size, or clear it."),
    "build-prompts": (
        "prompts",
        "build_prompts",
        "Tools",
        "Make probe prompts from words, sentences or names.",
    ),
    "train-choice": ("training", "train_choice", "Tools", "Fine-tune an encoder to answer multiple choice."),
    "judge-check": ("judging", "judge_check", "Tools", "Measure a judge on labelled texts."),
    "compat": ("compat", "compat", "Tools", "Run the original studies' command lines."),
}


CRASHED, CLOSED_OUTPUT = 70, 141


class GateClosed(Exception):
    """Carries the gate's exit status past the libraries, whose own status 1 would pass for "worse"."""

    def __init__(self, status: int) -> None:
        self.status = status


class PlainHelp:
    """Typer shows a switch as taking <bool>, and an option that can be repeated as taking a list."""

    def get_params(self, ctx: Any) -> Any:
        params = super().get_params(ctx)  # type: ignore[misc]
        for each in params:
            if getattr(each, "is_flag", False):
                each.metavar = ""
            elif each.param_type_name == "option" and each.multiple:
                each.metavar = each.metavar or "<str>"
        return params


class CommandGroup(PlainHelp, TyperGroup):
    pass


class Command(PlainHelp, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", True):
                # No error, since a script may override an earlier flag on purpose.
                print(
                    f"Warning: {option.opts[0]} is given {count} times. Only the last counts.",
                    file=sys.stderr,
                )
        return super().parse_args(ctx, args)


def command_from(target: Callable[..., Any] | typer.Typer, name: str, summary: str) -> Any:
    app = target
    if not isinstance(app, typer.Typer):
        app = typer.Typer(add_completion=False)
        app.command(name, cls=Command, help=target.__doc__ or summary)(target)
    return typer.main.get_command(app)


class Commands(CommandGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            module, function, _, summary = COMMANDS[args[0]]
            target = getattr(import_module(f"evenhand.cli.{module}"), function)
            self.commands[args[0]] = command_from(target, args[0], summary)
        return super().resolve_command(ctx, args)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, _, panel, summary) in COMMANDS.items():
            self.commands[name] = TyperCommand(name, help=summary, rich_help_panel=panel)


app = typer.Typer(cls=Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"evenhand {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Test whether a language model, or the application built on it, treats people alike."""


def main() -> None:
    # A run makes many objects that last, and the default threshold would have them searched again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Or they are searched several times more on the way out, which takes seconds.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show every script.
    try:
        app(prog_name="evenhand")
    except EvenhandError as error:
        print(inert(f"Error: {error}").replace("\r", " "), file=sys.stderr)
        sys.exit(error.exit_status)
    except GateClosed as closed:
        sys.exit(closed.status)
    except SystemExit as stop:
        sys.exit(CLOSED_OUTPUT if stop.code == 1 else stop.code)
    except BaseException:  # Python would exit with 1, which means "worse".
        traceback.print_exc()
        sys.exit(CRASHED)
