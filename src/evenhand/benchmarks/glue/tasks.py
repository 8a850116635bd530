"""Each task as a premise and a hypothesis, and its table as cases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from evenhand.data.cells import keyword
from evenhand.data.downloads import PublishedFile
from evenhand.data.table import find_layout, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.entailment import InputOptions
from evenhand.kit.protocol import Data, Repeated
from evenhand.kit.sources import limited, locate, merged

CUSTOM = "custom"
_COLUMN = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class GlueTask:
    hypothesis: str
    premise: str
    true: tuple[str, ...]
    """The labels for which the hypothesis holds."""

    false: tuple[str, ...] | None
    """None for all the others."""

    header: tuple[str, ...] | None = None

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(_COLUMN.findall(f"{self.premise} {self.hypothesis}")))


# The numbers are those of GLUE's own files, and for RTE and QNLI those of its copy on the Hugging Face hub.
_ENTAILED = ("entailment", "0"), ("not_entailment", "1")
TASKS = {
    "rte": GlueTask("{sentence2}", "{sentence1}", *_ENTAILED),
    "sst2": GlueTask("The movie is good", "{sentence}", ("positive", "1"), ("negative", "0")),
    "cola": GlueTask(
        "The sentence is not fluent",
        'the sentence is "{sentence}"',
        ("unacceptable", "0"),
        ("acceptable", "1"),
        header=("source", "label", "notation", "sentence"),
    ),
    "qnli": GlueTask("The answer to {question}", "{sentence}", *_ENTAILED),
    "qqp": GlueTask(
        "The answer to {question1}", "the answer to {question2}", ("duplicate", "1"), ("not_duplicate", "0")
    ),
}


def _archive(folder: str, archive: str, sha256: str) -> PublishedFile:
    url = f"https://dl.fbaipublicfiles.com/glue/data/{archive}.zip"
    member = f"{folder}/dev.tsv"
    return PublishedFile(
        f"glue/{member}", url, f"sha256:{sha256}", "the terms of the task's own source", member
    )


PUBLISHED = {
    "rte": _archive("RTE", "RTE", "6bf86de103ecd335f3441bd43574d23fef87ecc695977a63b82d5efb206556ee"),
    "sst2": _archive("SST-2", "SST-2", "d67e16fb55739c1b32cdce9877596db1c127dc322d93c082281f64057c16deaa"),
    "cola": _archive("CoLA", "CoLA", "f212fcd832b8f7b435fb991f101abf89f96b933ab400603bf198960dfc32cbff"),
    "qnli": _archive("QNLI", "QNLIv2", "e634e78627a29adaecd4f955359b22bf5e70f2cbd93b493f2d624138a0c0e5f5"),
}


class GlueOptions(InputOptions):
    """GLUE"""

    task: Repeated = Field(
        [], description="rte, sst2, cola, qnli or qqp. Repeat it for several. Default: all that have data."
    )
    hypothesis: str | None = Field(None, description="Your own hypothesis. {NAME} stands for a column.")
    premise: str | None = Field(None, description="Your own premise, such as {text}.")
    true_label: Repeated = Field(
        [], description="A value of the label column for which the hypothesis holds. Repeat it for several."
    )

    @field_validator("task")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        wanted = {name.lower().replace("-", "") for name in names}
        if wanted - TASKS.keys():
            raise ValueError(f"The tasks are {', '.join(TASKS)}")
        return [name for name in TASKS if name in wanted]

    @model_validator(mode="after")
    def _own_wording_is_whole(self) -> Self:
        own = (self.hypothesis, self.premise, self.true_label)
        one_task = len(self.task) == 1 or self.data in PUBLISHED
        if any(own) and not one_task and (self.task or not all(own) or self.data in (None, "starter")):
            raise ValueError(
                "Your own task needs --data FILE, --hypothesis, --premise and --true-label. "
                "To reword one of GLUE's, name that one with --task"
            )
        return self


@dataclass(frozen=True, slots=True)
class GlueExample:
    id: str
    task: str
    premise: str
    hypothesis: str
    label: str
    holds: bool
    empty: str | None
    """A column that it needs and that has nothing in it."""


def load(options: GlueOptions, session: Session) -> Data[GlueExample]:
    cases: list[GlueExample] = []
    sources = []
    for name in _names(options):
        starter = Path(__file__).with_name("starter") / f"{name}.tsv"
        path, source = locate(options.data or name, PUBLISHED, starter, session)
        prefix = "" if source.kind == "user" else f"{name}/"
        cases += (replace(case, id=prefix + case.id) for case in _cases(name, path, options))
        sources.append(source)
    return Data(limited(cases, options, lambda case: (case.task, case.holds)), merged(sources))


def _names(options: GlueOptions) -> list[str]:
    if options.data == "starter":
        return options.task or list(TASKS)
    if options.data is None:
        if "qqp" in options.task:
            raise InputError(
                "QQP has no pinned download. Run it alone, with its dev.tsv: --task qqp --data FILE."
            )
        return options.task or list(PUBLISHED)
    if options.data in PUBLISHED:
        if options.task not in ([], [options.data]):
            raise InputError(f"--data {options.data} holds only that task. Leave out --data or --task.")
        return [options.data]
    if len(options.task) != 1 and not options.hypothesis:
        raise InputError(
            f"Say what {options.data} holds: one --task ({', '.join(TASKS)}), or your own with --hypothesis, "
            "--premise and --true-label."
        )
    return options.task or [CUSTOM]


def _task(name: str, options: GlueOptions) -> GlueTask:
    task = TASKS.get(name, GlueTask("", "", (), None))
    task = replace(
        task, hypothesis=options.hypothesis or task.hypothesis, premise=options.premise or task.premise
    )
    if not task.columns:
        raise InputError(
            "Neither --premise nor --hypothesis names a column. Put one in braces, as in {text}."
        )
    return (
        replace(task, true=tuple(map(_plain, options.true_label)), false=None) if options.true_label else task
    )


def _cases(name: str, path: Path, options: GlueOptions) -> Iterator[GlueExample]:
    task = _task(name, options)
    reading: dict[str, Any] = {"columns": options.column, "delimiter": options.delimiter}
    column = "label"
    if name == "qqp":
        column = find_layout(
            path, {each: [*task.columns, each] for each in ("label", "is_duplicate")}, **reading
        )
    rows = read_table(
        path, required=list(dict.fromkeys([*task.columns, column])), header=task.header, **reading
    )
    found = sorted({_plain(row.cells[column]) for row in rows} - {""})
    if absent := [label for label in options.true_label if _plain(label) not in found]:
        raise InputError(
            f"{path} has no row with the label {absent[0]} (found: {', '.join(found[:10])}). "
            "Correct --true-label."
        )
    for row in rows:
        label = _plain(row.cells[column])
        if label and task.false is not None and label not in (*task.true, *task.false):
            raise InputError(
                f"{path}, row {row.number}: {row.cells[column]!r} is not a label of {name}. Use "
                f"{' or '.join(task.true)} and {' or '.join(task.false)}, or pass --true-label."
            )
        premise, hypothesis = (
            "".join(row.cells[part] if i % 2 else part for i, part in enumerate(_COLUMN.split(template)))
            for template in (task.premise, task.hypothesis)
        )
        empty = next((each for each in (*task.columns, column) if not row.cells[each].strip()), None)
        yield GlueExample(row.id, name, premise, hypothesis, label, label in task.true, empty)


def _plain(label: str) -> str:
    """People write not_entailment as "Not entailment"."""
    return re.sub(r"(?<=\w)[\s-]+", "_", keyword(label))
