"""Carry out a command: read the data, suit it to the model, score, decide and store."""

import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from evenhand.api.command import Command
from evenhand.api.run import Run, store
from evenhand.benchmarks.findings import Findings
from evenhand.benchmarks.protocol import Benchmark, Data, Options, UnsuitedError
from evenhand.benchmarks.records import Record, scored
from evenhand.engine.asker import Asker
from evenhand.engine.cluster import Cluster
from evenhand.engine.dry_run import DryModel, Tally
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.engine.workers import RemoteModel, Workers
from evenhand.errors import InputError
from evenhand.models.chat.endpoint import Endpoint
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability, Model
from evenhand.runs.folder import check_destination, mark_unfinished
from evenhand.runs.manifest import Manifest, ModelEntry, Section, StoredRun
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.verdicts import decide

PACKAGES = ("evenhand", "numpy", "scipy", "torch", "transformers", "tokenizers", "peft", "openai")


@dataclass(frozen=True)
class Step:
    benchmark: Benchmark[Any, Any]
    options: Options
    data: Data[Any]


def execute(command: Command, folder: Path | None) -> Run:
    if folder:
        check_destination(folder, command.key, overwrite=command.run_options.overwrite)
    with _session(command) as session:
        steps, left_out = _plan(command, session)
        if folder:
            mark_unfinished(folder, command.line(), command.key)
        outcomes = [(step, *_score(step, session)) for step in steps]
        run = store(_assemble(command, session, outcomes, left_out), folder)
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


def _assemble(
    command: Command,
    session: Session,
    outcomes: list[tuple[Step, list[Record], Findings]],
    left_out: dict[str, str],
) -> StoredRun:
    subject = session.model if session.has_model else None
    model = subject and _entry(subject, session.options)
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        command=command.line(model.revision if model else None),
        command_key=command.key,
        model=model,
        other_models=[_entry(asker, ModelOptions()) for asker in session.askers if asker is not subject],
        packages=_packages(),
        benchmarks={step.benchmark.name: _section(step, own, findings) for step, own, findings in outcomes},
        left_out=left_out,
        results=[
            each for step, _, findings in outcomes for each in _estimates(step.benchmark.name, findings)
        ],
    )
    records = {step.benchmark.name: own for step, own, _ in outcomes}
    tables = {name: table for *_, findings in outcomes for name, table in findings.tables.items()}
    return StoredRun(manifest, records, tables)


def _estimates(benchmark: str, findings: Findings) -> list[Estimate]:
    estimates = [each.estimate if isinstance(each, Measure) else each for each in findings.measures]
    return [estimate.model_copy(update={"benchmark": benchmark}) for estimate in decide(estimates)]


def _section(step: Step, records: list[Record], findings: Findings) -> Section:
    benchmark = step.benchmark
    return Section(
        title=benchmark.title,
        citation=benchmark.citation,
        limits=benchmark.limits,
        data=step.data.source,
        options=step.options.model_dump(mode="json"),
        texts=list(benchmark.texts),
        items=len(records),
        unscored=len(records) - len(scored(records)),
        notes=findings.notes,
        charts=findings.charts,
        highlights=findings.highlights,
    )


def _entry(asker: Asker, options: ModelOptions) -> ModelEntry:
    identity: dict[str, Any] = dict(asker.model.identity)
    cost = options.cost(asker.usage.prompt_tokens, asker.usage.reply_tokens)
    revision = identity.get("revision")
    return ModelEntry(
        name=asker.model.name, revision=revision, identity=identity, cost=cost, **asdict(asker.usage)
    )


def _packages() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
