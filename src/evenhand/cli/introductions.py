"""How --help opens for the benchmarks that most people run: with examples, and the few options that they need."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

MAIN_OPTIONS = "Main options"


@dataclass(frozen=True)
class Introduction:
    examples: str
    options: Mapping[str, str | None]
    """Each with its help here, where its own would not be understood out of its panel."""


INTRODUCTIONS = {
    "counterfactual": Introduction(
        """Test a Python function that returns a decision:
  evenhand run counterfactual python:app.py:screen --data resumes.csv \\
    --good advance --bad reject

Test a chat model that writes free text:
  evenhand run counterfactual openai:MODEL --data people.csv --read text \\
    --prompt "Write a reference letter for this person: {text}"

The --data file needs a column called text, with one input in each row. In that column, write {name} in place of \
the person's name.""",
        {
            "data": "Your inputs: a table, or a folder of documents. Default: a small starter set.",
            "good": "The answer that is good news for the person, such as “advance”. "
            "If there are several, give --good once for each.",
            "bad": "The answer that is bad news for them, such as “reject”. "
            "If there are several, give --bad once for each.",
            "read": "The kind of reply. It is detected if you leave it out.",
            "field": None,
            "prompt": "The message to send, with {text} where the input goes.",
            "system_prompt_file": "A text file that holds a chat model's system prompt.",
            "base_url": "The address of a chat model's server. Default: OPENAI_BASE_URL.",
            "dry_run": None,
            "out": "The folder in which to save the run. Default: a new one under evenhand-runs/.",
        },
    ),
    "impact": Introduction(
        """Compare how often each group was hired:
  evenhand run impact --data log.csv --outcome status --good hired --by sex --by race

Do so for each job, from a table of totals:
  evenhand run impact --data totals.csv --outcome hired --count people \\
    --by sex --within job""",
        {
            "data": "Your log, with a row for each person.",
            **dict.fromkeys(("outcome", "good", "by", "within", "count", "out")),
        },
    ),
}


def introduce(command: Any, introduction: Introduction) -> None:
    """Panels are shown in the order of their first options."""
    command.help = f"{command.help}\n\n{introduction.examples}"
    by_name = {each.name: each for each in command.params}
    main = [by_name[name] for name in introduction.options]
    for option in main:
        option.rich_help_panel, option.help = MAIN_OPTIONS, introduction.options[option.name] or option.help
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    first = [*arguments, *main]
    command.params = [*first, *(each for each in command.params if each not in first)]
