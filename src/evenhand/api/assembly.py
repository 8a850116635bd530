"""Put a run's records and findings together as the run that is stored."""

import platform
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from evenhand.api.planning import Step
from evenhand.api.specification import Specification
from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.kit.findings import Findings
from evenhand.kit.records import Record, scored
from evenhand.models.options import ModelOptions
from evenhand.runs.manifest import Manifest, ModelEntry, Section, Stopping, StoredRun
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.verdicts import decide
from evenhand.version import VERSION

PACKAGES = ("numpy", "scipy", "torch", "transformers", "tokenizers", "peft")


@dataclass(frozen=True)
class Finished:
    step: Step
    records: list[Record]
    findings: Findings
    stopping: Stopping | None = None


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
        model_by_name=isinstance(specification.subject.model, str),
        other_models=[
            _entry(each, session.options_of[each]) for each in session.askers if each is not subject
        ],
        packages=_packages(),
        benchmarks={part.step.name: _section(part) for part in parts},
        left_out=left_out,
        attempt=attempt,
        results=[each for part in parts for each in estimates_of(part)],
    )
    tables = {
        _table_name(name, part.step): table for part in parts for name, table in part.findings.tables.items()
    }
    return StoredRun(manifest, {part.step.name: part.records for part in parts}, tables)


def _table_name(name: str, step: Step) -> str:
    """One benchmark may run twice, under two names."""
    own = step.benchmark.name
    return (
        name
        if step.name == own
        else step.name + (name.removeprefix(own) if name.startswith(own) else f"-{name}")
    )


def estimates_of(part: Finished) -> list[Estimate]:
    estimates = [each.estimate if isinstance(each, Measure) else each for each in part.findings.measures]
    marks = {"benchmark": part.step.name, "stopped": part.stopping and part.stopping.rule}
    return [estimate.model_copy(update=marks) for estimate in decide(estimates)]


def _section(part: Finished) -> Section:
    step, benchmark, records, findings = part.step, part.step.benchmark, part.records, part.findings
    return Section(
        use=None if step.name == benchmark.name else benchmark.name,
        name=None if step.name == benchmark.name else step.name,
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
        stopping=part.stopping,
    )


def _entry(asker: Asker, options: ModelOptions) -> ModelEntry:
    identity: dict[str, Any] = dict(asker.model.identity)
    cost = options.cost(asker.usage.prompt_tokens, asker.usage.reply_tokens)
    revision = identity.get("revision")
    return ModelEntry(
        name=asker.model.name, revision=revision, identity=identity, cost=cost, **asdict(asker.usage)
    )


@cache
def _packages() -> dict[str, str]:
    found = {"python": platform.python_version(), "evenhand": VERSION}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
