"""Carry out a specification: plan, score, analyse and store."""

from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from evenhand.api.assembly import Finished, assemble
from evenhand.api.planning import Step, open_session, plan
from evenhand.api.run import Run, store
from evenhand.api.settings_used import unused
from evenhand.api.specification import Specification
from evenhand.engine.resuming import ModelChangedError
from evenhand.engine.session import Session
from evenhand.errors import UnsuitedError
from evenhand.kit.chatting import UselessRepliesError
from evenhand.kit.findings import Findings
from evenhand.kit.own_data import template_warning
from evenhand.runs.folder import attempt_in, claimed, mark_unfinished


def execute(specification: Specification, folder: Path | None) -> Run:
    key, overwrite = specification.key, specification.running.overwrite
    with claimed(folder, key, overwrite=overwrite) if folder else nullcontext():
        attempt = attempt_in(folder, key) if folder else key
        try:
            return _attempt(specification, folder, attempt)
        except ModelChangedError:
            return _attempt(specification, folder, attempt)


def _attempt(specification: Specification, folder: Path | None, attempt: str) -> Run:
    with open_session(specification, attempt) as session:
        steps, left_out = plan(specification, session)
        if folder:
            mark_unfinished(folder, specification.line(), specification.key, attempt)
        parts: list[Finished] = []
        for step in steps:
            try:
                parts.append(_carry_out(step, session))
            except (UnsuitedError, UselessRepliesError) as error:
                # Useless replies from the outset will be as useless to the next benchmark.
                hopeless = not parts and (isinstance(error, UselessRepliesError) or step is steps[-1])
                if hopeless or not specification.optional:
                    raise
                left_out[step.name] = " ".join(str(error).split())
                session.say(f"{step.name}: left out. {error}")
        waiting = attempt if session.must_resume else None
        run = store(assemble(specification, session, parts, left_out, waiting), folder)
        session.finish()
    return run


def _carry_out(step: Step, session: Session) -> Finished:
    benchmark, options = step.benchmark, step.options
    asked = session.model.asked if session.has_model else Counter()
    before = asked.copy()
    data, controls = step.begin(session)
    scored = benchmark.score(options, data, session)
    if benchmark.save:
        benchmark.save(options, data, scored.records, session)
    records = step.clustered([*scored.records, *controls])
    findings = Findings(notes=[*data.notes]) + benchmark.analyse(options, records) + scored.findings
    notes = [*step.notes, *unused(session, asked - before)]
    if data.source.kind == "user":
        notes += template_warning(records, benchmark.texts, findings)
    return Finished(step, records, findings + Findings(notes=notes))
