"""Measure a judge on labelled texts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evenhand.api.options import RunOptions, take
from evenhand.data.text import decoding
from evenhand.engine.cache import digest
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.kit.judges.measuring import CheckOptions, JudgeCheck, check_judge
from evenhand.models.options import ModelOptions
from evenhand.report.wording.words import one_line


def measure_judge(file: str, given: Mapping[str, Any]) -> JudgeCheck:
    options, running = take(CheckOptions, {**given, "data": file}), take(RunOptions, given)
    scope = digest(["judge-check", options.model_dump(mode="json")]).hex()
    progress = Progress(running.quiet)
    with Session(
        None, take(ModelOptions, given), use_cache=not running.no_cache, progress=progress, scope=scope
    ) as session:
        with decoding(options.encoding, [Path(file).expanduser()]) as decoded:
            check = check_judge(options, session)
        for note in decoded.notes.values():
            session.say(one_line(note))
        session.finish()
    return check
