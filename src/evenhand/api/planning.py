"""From a specification to a plan: read the data, and suit each benchmark to the model."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from evenhand.api.specification import Specification, Task
from evenhand.data.text import decoding
from evenhand.engine.budget import Purse
from evenhand.engine.cluster import Cluster
from evenhand.engine.dry_run import DryModel, Tally
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.engine.workers import RemoteModel, Workers
from evenhand.errors import InputError, UnsuitedError
from evenhand.kit.judges.options import LabelOptions
from evenhand.kit.own_data import named_paths, option_files, read_clusters, shared_option, with_clusters
from evenhand.kit.protocol import Benchmark, Data, Options
from evenhand.kit.records import Record
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Model
from evenhand.models.served.endpoint import Endpoint
from evenhand.report.wording.words import one_line


@dataclass(frozen=True)
class Step:
    """A benchmark that is ready to run."""

    name: str
    benchmark: Benchmark[Any, Any]
    options: Options
    data: Data[Any]
    notes: list[str]
    """On how its files were read."""
    option_files: dict[str, str]
    clusters: dict[str, str] | None
    stop_early: bool = False

    def adapted(self, session: Session) -> "Step":
        adapt = self.benchmark.adapt
        return replace(self, options=adapt(self.options, self.data, session)) if adapt else self

    def begin(self, session: Session) -> tuple[Data[Any], list[Any]]:
        """The items as `score` takes them, and the records of the controls."""
        prepare, controls = self.benchmark.prepare, self.benchmark.controls
        data = prepare(self.options, self.data, session) if prepare else self.data
        return data, controls(self.options, data, session) if controls else []

    def clustered(self, records: list[Record]) -> list[Record]:
        return records if self.clusters is None else with_clusters(records, self.clusters)


def workers_for(specification: Specification, stack: ExitStack) -> Workers | None:
    running, device = specification.running, specification.subject.options.device
    return Workers(Cluster(running.ray, running.workers, device, stack)) if running.ray else None


@contextmanager
def open_session(
    specification: Specification,
    attempt: str,
    dry: Tally | None = None,
    purse: Purse | None = None,
    workers: Workers | None = None,
) -> Iterator[Session]:
    running, subject = specification.running, specification.subject

    def dispatch(model: Model, options: ModelOptions) -> Model:
        # An endpoint computes elsewhere already, and its key should not travel.
        if workers and not isinstance(model, Endpoint):
            model = RemoteModel(model, workers)
        return model if dry is None else DryModel(model, dry, options, is_subject=options is subject.options)

    with ExitStack() as stack:
        workers = workers or workers_for(specification, stack)
        session = Session(
            subject.model,
            subject.options,
            tokenizer=subject.tokenizer,
            use_cache=not running.no_cache,
            progress=Progress(running.quiet),
            scope=attempt,
            resume=running.resume,
            purse=purse,
            dispatch=dispatch,
        )
        session.choosing = specification.optional
        labelled = (each.options for each in specification.tasks if isinstance(each.options, LabelOptions))
        session.labelling = any(each.write_labels or each.labelled for each in labelled)
        yield stack.enter_context(session)


def plan(specification: Specification, session: Session) -> tuple[list[Step], dict[str, str]]:
    """Also the benchmarks that are left out, each with the reason."""
    steps, left_out = [], {}
    for task in specification.tasks:
        try:
            # No data is fetched for a benchmark that an audit can tell from the outset will not suit.
            if specification.optional and not _may_suit(task, session):
                raise UnsuitedError(f"It needs {' or '.join(sorted(task.benchmark.needs))}.")
            steps.append(_settled(loaded(task, session), session))
        except UnsuitedError as error:
            if not specification.optional:
                raise
            left_out[task.name] = str(error)
    if not steps:
        # A benchmark that nearly suits knows the remedy, such as an option that is missing.
        near = (left_out[task.name] for task in specification.tasks if _may_suit(task, session))
        raise InputError(
            f"No benchmark suits {session.model.model.name}, which offers only "
            f"{session.model.description.abilities()}. {next(near, '`evenhand list` shows what each needs.')}"
        )
    left_out |= specification.left_out
    if specification.words == ("audit",):
        session.say(
            f"Plan: {', '.join(f'{step.name} ({len(step.data.items):,} examples)' for step in steps)}."
        )
    return steps, left_out


def _may_suit(task: Task, session: Session) -> bool:
    return bool(task.benchmark.needs & session.model.description.capabilities)


def loaded(task: Task, session: Session) -> Step:
    """With its data read, and its options not yet suited to the model."""
    benchmark, options = task.benchmark, task.options
    encoding, files = shared_option(options, "encoding"), option_files(options)
    with decoding(encoding, named_paths(options).values()) as decoded:
        data = benchmark.load(options, session)
        # A table of saved answers or decisions has many rows to an item, and its benchmark reads the column.
        is_saved = benchmark.own_system and not session.has_model
        clusters = None if is_saved else read_clusters(options, data.source)
    for note in decoded.notes.values():
        session.say(one_line(note))
    return Step(
        task.name, benchmark, options, data, [*decoded.notes.values()], files, clusters, task.stop_early
    )


def _settled(step: Step, session: Session) -> Step:
    return replace(step, options=step.benchmark.settle(step.options, step.data, session))
