"""What a run would send, found by a run that sends nothing."""

from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from evenhand.api.planning import loaded, open_session, plan
from evenhand.api.specification import Specification
from evenhand.data.writing import write_file
from evenhand.engine.dry_run import Tally
from evenhand.errors import InputError
from evenhand.kit.spreadsheet import table_file
from evenhand.models.protocol import Capability
from evenhand.report.wording.forecast import Forecast, Sending


def forecast(specification: Specification) -> Forecast:
    tally, parts = Tally(), {}
    with open_session(specification, uuid4().hex, tally) as session:
        previewed = all(task.benchmark.preview for task in specification.tasks)
        if previewed and not session.has_model:
            steps = [loaded(task, session) for task in specification.tasks]
        else:
            steps, _ = plan(specification, session)
        chats = any(asker.can(Capability.CHAT) or asker.back_end == "completions" for asker in session.askers)
        if not chats and not previewed and not specification.command:
            raise InputError(
                "--dry-run counts requests to chat models, and this command has none. Leave it out."
            )
        counted = Tally()
        for step in steps:
            preview = step.benchmark.preview(step.options, step.data) if step.benchmark.preview else None
            if chats:
                step.benchmark.score(step.adapted(session).options, step.begin(session)[0], session)
            own, counted = tally - counted, replace(tally)
            if preview and not chats:
                own.requests = preview.requests
            parts[step.name] = Sending(len(step.data.items), own, preview)
    may_stop = any(task.stop_early for task in specification.tasks)
    chosen = (name for task in specification.tasks for name in task.options.model_dump(exclude_defaults=True))
    names_a_judge = any(name.endswith("judge") for name in chosen)
    return Forecast(parts, specification.subject.options, may_stop, specification.budget, names_a_judge)


def write_inputs(found: Forecast, path: Path, *, overwrite: bool) -> list[str]:
    """Gives what the user must know of the file."""
    preview, *others = (each.preview for each in found.parts.values())
    if preview is None or others:
        raise InputError("--write-inputs is for `evenhand run counterfactual`. Leave it out.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists, and may hold replies. Name another file, or pass --overwrite.")
    table = preview.table()
    content, altered = table_file(table, path.suffix.lower())
    write_file(path, content)
    changed = (
        f"{altered:,} cells were changed so that a spreadsheet takes them as text. To send the exact texts, "
        "write a .jsonl file."
    )
    return [
        f"Wrote {len(table.rows):,} rows to {path}. Fill in its column reply.",
        *[changed] * bool(altered),
    ]
