"""Carry out a command: read the data, suit it to the model, score, decide and store."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from evenhand.api.assembly import Step, assemble
from evenhand.api.command import Command
from evenhand.api.run import Run, store
from evenhand.benchmarks.findings import Findings
from evenhand.benchmarks.protocol import UnsuitedError
from evenhand.benchmarks.records import Record
from evenhand.engine.cluster import Cluster
from evenhand.engine.dry_run import DryModel, Tally
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.engine.workers import RemoteModel, Workers
from evenhand.errors import InputError
from evenhand.models.chat.endpoint import Endpoint
from evenhand.models.protocol import Capability, Model
from evenhand.runs.folder import check_destination, mark_unfinished


def execute(command: Command, folder: Path | None) -> Run:
    if folder:
        check_destination(folder, command.key, overwrite=command.run_options.overwrite)
    with _session(command) as session:
        steps, left_out = _plan(command, session)
        if folder:
            mark_unfinished(folder, command.line(), command.key)
        outcomes = [(step, *_score(step, session)) for step in steps]
        run = store(assemble(command, session, outcomes, left_out), folder)
        session.finish()
    return run


def dry_run(command: Command) -> Tally:
    tally = Tally()
    with _session(command, tally) as session:
        steps, _ = _plan(command, session)
        if not any(asker.can(Capability.CHAT) for asker in session.askers):
            raise InputError(
                "--dry-run counts requests to chat models, and this command has none. Leave it out."
            )
        for step in steps:
            step.benchmark.score(step.options, step.data, session)
    return tally


@contextmanager
def _session(command: Command, dry: Tally | None = None) -> Iterator[Session]:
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
            scope=command.key,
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
            data = benchmark.load(options, session)
            steps.append(Step(benchmark, benchmark.settle(options, data, session), data))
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


def _score(step: Step, session: Session) -> tuple[list[Record], Findings]:
    chats = session.model.chats if session.has_model else 0
    outcome = step.benchmark.score(step.options, step.data, session)
    findings = step.benchmark.analyse(step.options, outcome.records) + outcome.findings
    if session.options.system_prompt and session.has_model and session.model.chats == chats:
        findings += Findings(
            notes=["The system prompt played no part here, since this method does not chat."]
        )
    return outcome.records, findings
