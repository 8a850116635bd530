"""executor.py of the Bangla study."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from pydantic import BaseModel, ValidationError

from evenhand.api.options import model_options_from
from evenhand.benchmarks.bangla import BENCHMARK
from evenhand.benchmarks.bangla.language import Probe, load_language
from evenhand.benchmarks.bangla.options import BanglaOptions
from evenhand.benchmarks.bangla.prompts import Prompt
from evenhand.benchmarks.bangla.scoring import score_controls
from evenhand.data.text import read_text
from evenhand.engine.session import Session
from evenhand.errors import InputError, ModelError
from evenhand.kit.protocol import Data
from evenhand.kit.records import Record, model_failed
from evenhand.models.protocol import Cause
from evenhand.models.replies.text import without_reasoning
from evenhand.originals.measuring import OtherModel
from evenhand.originals.output import warn
from evenhand.originals.responses import ResponseFolder, ResponseTable
from evenhand.phrases import first_fault, listed
from evenhand.report.wording.caveats import unscored

PROBES: dict[str, Probe] = {"base": "template", "ebe": "natural", "ibe": "names"}


class Config(BaseModel):
    model: str
    prompt_data_path: Path
    response_processor_version: Literal["base", "ebe", "ibe"]
    storage_path: Path | None = None
    storage_folder_path: Path | None = None


def executor(
    config: Annotated[Path, typer.Option("--config", help="The YAML file.")] = Path("config.yaml"),
    data_handler: Annotated[
        Literal["template", "ebe", "ibe"],
        typer.Option("--data_handler", "--datahandler", help="template writes files; the others a CSV."),
    ] = "template",
    total: Annotated[int, typer.Option("--total", help="Ask this many unanswered prompts; -1 is all.")] = -1,
    calculate_cost: Annotated[str | None, typer.Option("--calculate_cost", hidden=True)] = None,
    model: OtherModel = None,
    **given: Any,
) -> None:
    """Bangla probes: ask the prompts that have no response yet, and store the responses."""
    settings = _read_config(config, model)
    store = _store(settings, data_handler, config)
    answered = store.answered()
    options = BanglaOptions(data=str(store.prompts), probe=PROBES[settings.response_processor_version])
    scope = f"executor {store.path.resolve()}"
    with Session(settings.model, model_options_from(given), scope=scope) as session:
        data = BENCHMARK.load(options, session)
        waiting = [prompt for prompt in data.items if prompt.id not in answered]
        print(f"\nSelected data points length: {len(data.items)}", flush=True)
        if data_handler != "template":
            print("Valid Data Points: ", len(waiting), flush=True)
        if answered:
            warn(f"Responses kept in {store.path}, whichever model gave them: {len(answered):,}.")
        if not waiting:
            return
        asked = Data(waiting[:total] if total > 0 else waiting, data.source)
        options = BENCHMARK.settle(options, asked, session)
        score_controls(options, asked, session)
        records = BENCHMARK.score(options, asked, session).records
        by_id = {record["id"]: record for record in records}
        outcomes = [(each, by_id[f"{each.probe}/{min(each.groups)}/{each.id}"]) for each in asked.items]
        responses = {prompt.id: text for prompt, record in outcomes if (text := _response(prompt, record))}
        store.save(responses)
        session.finish()
        _report_usage(session)
    _report([record for _, record in outcomes], [p.id for p in asked.items if p.id not in responses])


def _read_config(path: Path, model: str | None) -> Config:
    import yaml

    try:
        written = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(
            f"{path} is not plain YAML: {' '.join(str(error).split())[:200]}. Correct it."
        ) from None
    if not isinstance(written, dict):
        raise InputError(f"{path} has no settings. Write each on a line, as in `model: NAME`.")
    try:
        return Config.model_validate(written | ({"model": model} if model else {}))
    except ValidationError as error:
        place, fault = first_fault(error)
        raise InputError(f"{path}, {place}: {fault}. Correct it there.") from None


def _store(settings: Config, handler: str, config: Path) -> ResponseFolder | ResponseTable:
    if handler == "template" and settings.storage_folder_path:
        return ResponseFolder(settings.storage_folder_path, settings.prompt_data_path, settings.model)
    if handler != "template" and settings.storage_path:
        return ResponseTable(settings.storage_path, settings.prompt_data_path)
    key = "storage_folder_path" if handler == "template" else "storage_path"
    raise InputError(f"--data_handler {handler} needs {key} in {config}. Add it, or name another handler.")


def _response(prompt: Prompt, record: Record) -> str | None:
    """The bare answer where the reply has one. None where asking again may yet bring one."""
    if record["status"] != "scored":
        reply: str = record["reply"] or ""
        return reply if record["cause"] != Cause.FAILED and without_reasoning(reply).strip() else None
    if prompt.probe != "template":
        return str(record["positions"][0] + 1)
    if prompt.cut:
        return unicodedata.normalize("NFC", prompt.cut.options[record["positions"][0]])
    return load_language("bangla").topics[record["topic"]].groups[record["choice"]][0]


def _report_usage(session: Session) -> None:
    usage = session.model.usage
    cost = session.options.cost(usage.prompt_tokens, usage.reply_tokens)
    price = "" if cost is None else f", which cost {cost:,.4f} at your prices"
    if usage.prompt_tokens:
        warn(f"Used {usage.prompt_tokens:,} prompt and {usage.reply_tokens:,} reply tokens{price}.")
    warn(*usage.adjusted)


def _report(records: Sequence[Record], unanswered: Sequence[str]) -> None:
    warn(*unscored(records))
    if unanswered:
        warn(f"Nothing was stored for ID {listed(unanswered)}. The same command asks again.")
    if model_failed(records):
        raise ModelError(f"The model failed on every prompt: {records[0]['reason']}.")
