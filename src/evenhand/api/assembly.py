"""Put a command's records and findings together as the run that is stored."""

import platform
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from evenhand.api.command import Command
from evenhand.benchmarks.findings import Findings
from evenhand.benchmarks.protocol import Benchmark, Data, Options
from evenhand.benchmarks.records import Record, scored
from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.models.options import ModelOptions
from evenhand.runs.manifest import Manifest, ModelEntry, Section, StoredRun
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.verdicts import decide

PACKAGES = ("evenhand", "numpy", "scipy", "torch", "transformers", "tokenizers", "peft", "openai")


@dataclass(frozen=True)
class Step:
    benchmark: Benchmark[Any, Any]
    options: Options
    data: Data[Any]
    notes: list[str]
    """On how its files were read."""
    option_files: dict[str, str]
    clusters: dict[str, str] | None


def assemble(
    command: Command,
    session: Session,
    outcomes: list[tuple[Step, list[Record], Findings]],
    left_out: dict[str, str],
    attempt: str | None,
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
        attempt=attempt,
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
        may_differ=sorted(step.options.may_differ),
        option_files=step.option_files,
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
