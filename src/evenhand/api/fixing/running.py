"""`fix`: carry out a search, and write its folder."""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from evenhand.api.arguments import speaking_of_arguments
from evenhand.api.fixing.bench import Bench
from evenhand.api.fixing.result import Fix
from evenhand.api.fixing.search import Search
from evenhand.api.fixing.telling import PROMPT, UNCONFIRMED, candidates_table, fix_brief
from evenhand.api.fixing.wanted import FixRequest, fix_request
from evenhand.api.frames import as_files
from evenhand.api.planning import open_session, plan
from evenhand.api.run import REPORT, store
from evenhand.data.text import read_text
from evenhand.data.writing import write_file
from evenhand.engine.budget import BudgetSpentError, Purse
from evenhand.engine.resuming import ModelChangedError
from evenhand.errors import InputError
from evenhand.report.page.writing import as_fix_page
from evenhand.runs.folder import UNFINISHED, attempt_in, claimed, mark_unfinished
from evenhand.runs.no_text import without_text

RESULT, BEFORE, AFTER = "fix.json", "before", "after"
PathLike = str | os.PathLike[str]


@speaking_of_arguments
def fix(
    model: Any = None,
    tokenizer: Any = None,
    *,
    config: PathLike | None = None,
    only: str | None = None,
    try_files: PathLike | Sequence[PathLike] = (),
    **options: Any,
) -> Fix:
    """Look for a change that closes a gap, and confirm it on inputs and names that did not choose it.

    The options are those of `run("counterfactual", ...)`. With `config`, `model` and `only` name one of the audit
    file's models and tests. `try_files` hold system prompts of your own. With no `out`, no folder is written.
    """
    tries = [try_files] if isinstance(try_files, str | os.PathLike) else try_files
    with as_files(options) as given:
        request = fix_request(
            model, tokenizer, given, Path(config) if config else None, only, [*map(Path, tries)]
        )
        return find_fix(request, request.specification.running.out)


def find_fix(request: FixRequest, folder: Path | None) -> Fix:
    specification = request.specification
    with ExitStack() as stack:
        if folder:
            _require_apart(request, folder)
            is_repeat = _earlier(folder).get("command_key") == specification.key
            overwrite = specification.running.overwrite or is_repeat
            stack.enter_context(claimed(folder, specification.key, overwrite=overwrite))
        attempt = attempt_in(folder, specification.key) if folder else specification.key
        purse = Purse(specification.budget) if specification.budget else None
        with suppress(ModelChangedError):
            return _attempt(request, folder, attempt, purse)
        return _attempt(request, folder, attempt, purse)


def _attempt(request: FixRequest, folder: Path | None, attempt: str, purse: Purse | None) -> Fix:
    specification = request.specification
    with open_session(specification, attempt, purse=purse) as session:
        bench = Bench(request, session, plan(specification, session)[0][0])
        _ = bench.shares, bench.prompt  # Either may refuse, and must do so before anything is sent.
        session.begin()
        if folder:
            _clear(folder)
            mark_unfinished(folder, specification.line(), specification.key, attempt)
        search = Search(bench, purse)
        try:
            bench.step = bench.step.adapted(session)
            search.carry_out()
        except BudgetSpentError:
            search.fix.budget_spent = True
        except KeyboardInterrupt as stop:
            if session.can_resume_a_function:
                stop.add_note(
                    "To go on from here, give the same command with --resume, if the function is unchanged."
                )
            raise
        found = search.fix
        found.requests = sum(each.usage.computed for each in session.askers)
        found.command, found.command_key, found.folder = specification.line(), specification.key, folder
        found.brief = fix_brief(search, folder)
        if folder:
            _write(search, folder)
            found.brief = replace(found.brief, report=str(folder / REPORT))
            if not session.must_resume:
                (folder / UNFINISHED).unlink()
        session.finish()
    return found


def _write(search: Search, folder: Path) -> None:
    found, no_text = search.fix, search.bench.request.specification.running.no_text
    runs = {name: run for name, run in ((BEFORE, search.before), (AFTER, search.after)) if run}
    for name, run in runs.items():
        store(without_text(run) if no_text else run, folder / name)
    texts = {}
    if search.chosen and search.chosen.prompt is not None and found.outcome != "no fix":
        texts[PROMPT if found.fixed else UNCONFIRMED] = f"{search.chosen.prompt}\n"
    assert found.brief
    texts[REPORT] = as_fix_page(
        found.brief,
        next(iter(runs.values())).label if runs else "the system",
        candidates_table(search) if found.candidates else None,
        found.system_prompt,
        [*runs],
        found.command,
    )
    found.files = [*runs, *texts]
    for name, text in {**texts, RESULT: found.model_dump_json(indent=2) + "\n"}.items():
        write_file(folder / name, text.encode())


def _earlier(folder: Path) -> dict[str, Any]:
    with suppress(InputError, ValueError):
        if isinstance(stated := json.loads(read_text(folder / RESULT)), dict):
            return stated
    return {}


def _clear(folder: Path) -> None:
    """Only what an earlier search wrote, so that its prompt is never taken for this one's."""
    written = _earlier(folder).get("files", ())
    for name in (BEFORE, AFTER):
        if name in written:
            shutil.rmtree(folder / name, ignore_errors=True)
    for name in (PROMPT, UNCONFIRMED, REPORT):
        if name in written:
            (folder / name).unlink(missing_ok=True)
    (folder / RESULT).unlink(missing_ok=True)


def _require_apart(request: FixRequest, folder: Path) -> None:
    """The user's own prompt is never written over, not even with --overwrite."""
    used = {*request.own_prompts.values(), request.specification.subject.options.system_prompt}
    for path in (folder / PROMPT, folder / UNCONFIRMED):
        if path.is_file() and read_text(path).strip() in used:
            raise InputError(f"{path} is a prompt that this search reads. Choose another --out.")
