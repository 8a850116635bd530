"""Carry out a command: read the data, suit it to the model, score, decide and store."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from uuid import uuid4

from evenhand.api.assembly import Step, assemble
from evenhand.api.command import Command
from evenhand.api.run import Run, store
from evenhand.api.settings_used import unused
from evenhand.benchmarks.chatting import UselessRepliesError
from evenhand.benchmarks.findings import Findings
from evenhand.benchmarks.own_data import (
    named_paths,
    option_files,
    read_clusters,
    shared_option,
    template_warning,
    with_clusters,
)
from evenhand.benchmarks.protocol import Benchmark, Options
from evenhand.benchmarks.records import Record
from evenhand.data.text import decoding
from evenhand.engine.cluster import Cluster
from evenhand.engine.dry_run import DryModel, Tally
from evenhand.engine.progress import Progress
from evenhand.engine.resuming import ModelChangedError
from evenhand.engine.session import Session
from evenhand.engine.workers import RemoteModel, Workers
from evenhand.errors import InputError, UnsuitedError
from evenhand.models.chat.endpoint import Endpoint
from evenhand.models.protocol import Capability, Model
from evenhand.report.words import one_line
from evenhand.runs.folder import attempt_in, claimed, mark_unfinished


def execute(command: Command, folder: Path | None) -> Run:
    with claimed(folder, command.key, overwrite=command.run_options.overwrite) if folder else nullcontext():
        attempt = attempt_in(folder, command.key) if folder else command.key
        try:
            return _attempt(command, folder, attempt)
        except ModelChangedError:
            return _attempt(command, folder, attempt)


def _attempt(command: Command, folder: Path | None, attempt: str) -> Run:
    with _session(command, attempt) as session:
        steps, left_out = _plan(command, session)
        if folder:
            mark_unfinished(folder, command.line(), command.key, attempt)
        outcomes: list[tuple[Step, list[Record], Findings]] = []
        for step in steps:
            try:
                outcomes.append((step, *_score(step, session)))
            except (UnsuitedError, UselessRepliesError) as error:
                # Useless replies from the outset will be as useless to the next benchmark.
                hopeless = not outcomes and (isinstance(error, UselessRepliesError) or step is steps[-1])
                if hopeless or not command.optional:
                    raise
                left_out[step.benchmark.name] = " ".join(str(error).split())
                session.say(f"{step.benchmark.name}: left out. {error}")
        waiting = attempt if session.must_resume else None
        run = store(assemble(command, session, outcomes, left_out, waiting), folder)
        session.finish()
    return run


def dry_run(command: Command) -> Tally:
    tally = Tally()
    with _session(command, uuid4().hex, tally) as session:
        steps, _ = _plan(command, session)
        if not any(asker.can(Capability.CHAT) for asker in session.askers):
            raise InputError(
                "--dry-run counts requests to chat models, and this command has none. Leave it out."
            )
        for step in steps:
            step.benchmark.score(step.options, step.data, session)
    return tally


@contextmanager
def _session(command: Command, attempt: str, dry: Tally | None = None) -> Iterator[Session]:
    options, workers = command.run_options, None

    def dispatch(model: Model) -> Model:
        # An endpoint computes elsewhere already, and its key should not travel.
        if workers and not isinstance(model, Endpoint):
            model = RemoteModel(model, workers)
        return DryModel(model, dry, command.model_options) if dry else model

    with ExitStack() as stack:
        if options.ray:
            workers = Workers(Cluster(options.ray, options.workers, command.model_options.device, stack))
        session = Session(
            command.model,
            command.model_options,
            tokenizer=command.tokenizer,
            use_cache=not options.no_cache,
            progress=Progress(options.quiet),
            scope=attempt,
            dispatch=dispatch,
        )
        session.dry_run, session.choosing = dry is not None, command.optional
        yield stack.enter_context(session)


def _plan(command: Command, session: Session) -> tuple[list[Step], dict[str, str]]:
    steps, left_out = [], {}
    for benchmark, options in command.benchmarks:
        try:
            # No data is fetched for a benchmark that an audit can tell from the outset will not suit.
            if command.optional and not benchmark.needs & session.model.description.capabilities:
                raise UnsuitedError(f"It needs {' or '.join(sorted(benchmark.needs))}.")
            steps.append(_step(benchmark, options, session))
        except UnsuitedError as error:
            if not command.optional:
                raise
            left_out[benchmark.name] = str(error)
    if not steps:
        description = session.model.description
        # A benchmark that nearly suits knows the remedy, such as an option that is missing.
        near = (left_out[one.name] for one, _ in command.benchmarks if one.needs & description.capabilities)
        raise InputError(
            f"No benchmark suits {session.model.model.name}, which offers only {description.abilities()}. "
            + next(near, "`evenhand list` shows what each needs.")
        )
    left_out |= command.left_out
    if command.words == ("audit",):
        session.say(f"Plan for {session.model.model.name}:")
        for step in steps:
            method = f", method {method}" if (method := getattr(step.options, "method", None)) else ""
            session.say(
                f"  {step.benchmark.name}: {len(step.data.items):,} items ({step.data.source.name}){method}"
            )
        for name, reason in left_out.items():
            session.say(f"  {name}: left out. {reason}")
    return steps, left_out


def _step(benchmark: Benchmark[Any, Any], options: Options, session: Session) -> Step:
    encoding, files = shared_option(options, "encoding"), option_files(options)
    with decoding(encoding, named_paths(options).values()) as decoded:
        data = benchmark.load(options, session)
        clusters = read_clusters(options, data.source)
    for note in decoded.notes.values():
        session.say(one_line(note))
    return Step(
        benchmark, benchmark.settle(options, data, session), data, [*decoded.notes.values()], files, clusters
    )


def _score(step: Step, session: Session) -> tuple[list[Record], Findings]:
    asked = session.model.asked if session.has_model else Counter()
    before = asked.copy()
    outcome = step.benchmark.score(step.options, step.data, session)
    records = outcome.records if step.clusters is None else with_clusters(outcome.records, step.clusters)
    findings = step.benchmark.analyse(step.options, records) + outcome.findings
    notes = [*step.notes, *unused(session, asked - before)]
    if step.data.source.kind == "user":
        notes += template_warning(records, step.benchmark.texts, findings)
    return records, findings + Findings(notes=notes)
