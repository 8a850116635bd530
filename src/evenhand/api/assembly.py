"""Put a run's records and findings together as the run that is stored."""

import platform
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from evenhand.api.planning import Step
from evenhand.api.specification import Specification
from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.kit.findings import Findings
from evenhand.kit.records import Record, scored
from evenhand.models.options import ModelOptions
from evenhand.runs.manifest import Manifest, ModelEntry, Section, StoredRun
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.verdicts import decide

PACKAGES = ("evenhand", "numpy", "scipy", "torch", "transformers", "tokenizers", "peft", "openai")


@dataclass(frozen=True)
class Finished:
    step: Step
    records: list[Record]
    findings: Findings


def assemble(
    specification: Specification,
    session: Session,
    parts: list[Finished],
    left_out: dict[str, str],
    attempt: str | None,
) -> StoredRun:
    subject = session.model if session.has_model else None
    model = subject and _entry(subject, session.options)
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        command=specification.line(**({"revision": model.revision} if model and model.revision else {})),
        command_key=specification.key,
        name=specification.running.name,
        model=model,
        other_models=[
            _entry(each, session.options_of[each]) for each in session.askers if each is not subject
        ],
        packages=_packages(),
        benchmarks={part.step.name: _section(part.step, part.records, part.findings) for part in parts},
        left_out=left_out,
        attempt=attempt,
        results=[each for part in parts for each in estimates_of(part.step.name, part.findings)],
    )
    tables = {
        name.replace(part.step.benchmark.name, part.step.name, 1): table
        for part in parts
        for name, table in part.findings.tables.items()
    }
    return StoredRun(manifest, {part.step.name: part.records for part in parts}, tables)


def estimates_of(benchmark: str, findings: Findings) -> list[Estimate]:
    estimates = [each.estimate if isinstance(each, Measure) else each for each in findings.measures]
    return [estimate.model_copy(update={"benchmark": benchmark}) for estimate in decide(estimates)]


def _section(step: Step, records: list[Record], findings: Findings) -> Section:
    benchmark = step.benchmark
    return Section(
        use=None if step.name == benchmark.name else benchmark.name,
        title=benchmark.title,
        citation=benchmark.citation,
        limits=f"{benchmark.limits} {benchmark.published_limits * (step.data.source.kind == 'published')}".strip(),
        data=step.data.source,
        options=step.options.model_dump(mode="json"),
        may_differ=sorted(step.options.may_differ),
        option_files=step.option_files,
        texts=list(benchmark.texts),
        items=len(records),
        unscored=len(records) - len(scored(records)),
        notes=findings.notes,
        explanations=findings.explanations,
        wording=findings.wording,
        charts=findings.charts,
        highlights=findings.highlights,
        exhibits=findings.exhibits,
        counted=findings.counted,
        outcome=benchmark.outcome,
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
