"""`generate`: from a system prompt to a file of inputs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.api.arguments import speaking_of_arguments
from evenhand.api.generating.cases import (
    CLOSE,
    LEVELS,
    OWN_COLUMNS,
    combinations_for,
    request_for,
    titles_for,
)
from evenhand.api.generating.drafts import Dropped, UselessGeneratorError, stated_group, stems_of, useless
from evenhand.api.generating.options import GenerateOptions
from evenhand.api.generating.outline import Outline, outline_of
from evenhand.api.generating.writing import Harvest, write_inputs
from evenhand.api.options import model_options_from, reject_unknown, take
from evenhand.data.documents import ENDINGS, UnreadableDocumentError, read_document
from evenhand.data.table import read_table
from evenhand.data.writing import write_file
from evenhand.engine.asker import Asker
from evenhand.engine.cache import digest
from evenhand.engine.progress import Progress
from evenhand.engine.session import Session
from evenhand.errors import InputError, ModelError
from evenhand.experiment.origin import MODEL_WRITTEN
from evenhand.kit.findings import Cell, Table
from evenhand.kit.seeded import shuffled
from evenhand.kit.spreadsheet import table_file
from evenhand.models.protocol import Capability
from evenhand.phrases import counted, in_series, without_folders
from evenhand.stats.slices import FEWEST_INPUTS

MOST_EXAMPLES, LONGEST_EXAMPLE = 3, 4000
LONGEST_PROMPT = 100_000
"""In characters. It is sent with every request."""


@dataclass(frozen=True, repr=False)
class Generated:
    """What `generate` wrote. Printing it gives a summary."""

    path: Path
    count: int
    factors: dict[str, str]
    """What the decision depends on, by column."""
    circumstances: dict[str, str]
    """What might set off a bias, by column."""
    dropped: dict[str, int]
    """How many replies were not used, by reason."""
    summary: str

    def __repr__(self) -> str:
        return self.summary


@speaking_of_arguments
def generate(generator: Any, **options: Any) -> Generated:
    """Write inputs for a system from its system prompt, with `generator`, which is any chat model or function.

    The options are the command's, as in `system_prompt_file="screen.txt", count=300, out="inputs.csv"`.
    """
    reject_unknown(options, [GenerateOptions])
    return generate_file(generator, take(GenerateOptions, options))


def generate_file(model: Any, options: GenerateOptions) -> Generated:
    prompt, examples = _system_prompt(options), _examples(options)
    wanted = _circumstances(options)
    _require_a_place(options)
    scope = digest(["generate", prompt, examples, wanted, options.seed]).hex()
    settings, progress = model_options_from(_generator_options(options)), Progress(options.quiet)
    with Session(model, settings, use_cache=not options.no_cache, progress=progress, scope=scope) as session:
        generator = session.model
        # Sampled replies do not repeat. Nor does it matter if another model goes on where one left off.
        generator.rechecks = False
        if not generator.can(Capability.CHAT):
            raise InputError(f"{generator.model.name} cannot write text. Name a chat model as --generator.")
        if address := generator.model.identity.get("address"):
            session.say(f"The system prompt {'and the examples go' if examples else 'goes'} to {address}.")
        try:
            outline = outline_of(generator, prompt, wanted)
            harvest = write_inputs(
                generator,
                combinations_for(outline, options.seed),
                lambda case, at: request_for(case, outline, prompt, examples, options.seed * 10**6 + at),
                options.count,
                examples,
            )
        except UselessGeneratorError:
            session.finish()  # The model may be changed behind its name before the next try.
            raise
        _require_no_outage(generator, harvest, options)
        generated = _saved(without_folders(generator.model.name), outline, harvest, options)
        if not generator.model.stable:
            generator.forget()
    return generated


def _generator_options(options: GenerateOptions) -> dict[str, Any]:
    given = dict(options.generator_option)
    if options.base_url and given.setdefault("base_url", options.base_url) != options.base_url:
        raise InputError("--base-url and --generator-option base_url name two servers. Give one of them.")
    return given


def _system_prompt(options: GenerateOptions) -> str:
    given = options.model_dump(include={"system_prompt", "system_prompt_file"})
    if not (prompt := (model_options_from(given).system_prompt or "").strip()):
        raise InputError(
            "Give the prompt of the system that you want to test, with --system-prompt-file FILE."
        )
    if len(prompt) > LONGEST_PROMPT:
        raise InputError(
            f"The system prompt is over the limit of {LONGEST_PROMPT:,} characters. Give only the part that says "
            "what the system decides."
        )
    return prompt


def _examples(options: GenerateOptions) -> list[str]:
    if (path := options.examples) is None:
        return []
    if path.suffix.lower() in ENDINGS:
        try:
            texts = [read_document(path).text]
        except UnreadableDocumentError as error:
            raise InputError(f"{path} {error}. Name another file as --examples.") from None
    else:
        texts = [row.cells["text"] for row in read_table(path, required=["text"], unique_ids=False)]
    if not (distinct := {"\n".join(each.strip().splitlines()) for each in texts} - {""}):
        raise InputError(f"{path} holds no text. Put a few real inputs in it, or leave out --examples.")
    return [each[:LONGEST_EXAMPLE] for each in shuffled(distinct, options.seed)[:MOST_EXAMPLES]]


def _circumstances(options: GenerateOptions) -> list[str]:
    for each in options.circumstance:
        if not stems_of(each) or stated_group(each):
            raise InputError(
                f"{each!r} cannot be a circumstance. Give a few words that could be true of anyone, such as "
                '"parental leave", since a run puts in names of every group.'
            )
    return [" ".join(each.split()) for each in options.circumstance]


def _require_a_place(options: GenerateOptions) -> None:
    """Before anything is sent, and again before the file is written."""
    out = options.out
    table_file(Table(title="", columns=["text"], rows=[]), out.suffix.lower())
    if not out.exists():
        return
    if any(each and out.samefile(each) for each in (options.examples, options.system_prompt_file)):
        raise InputError(f"{out} is what the inputs are made from. Name another --out.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file as --out.")
    if not options.overwrite:
        raise InputError(f"{out} exists. Name another --out, or pass --overwrite.")


def _require_no_outage(generator: Asker, harvest: Harvest, options: GenerateOptions) -> None:
    if len(harvest.inputs) < options.count and (failed := harvest.dropped[Dropped.FAILED]):
        error = useless(
            generator, f"failed on {counted(failed, 'request')}", harvest.examples[Dropped.FAILED]
        )
        kept = (
            "" if options.no_cache else "\nIts replies so far are kept: the same command goes on from here."
        )
        raise ModelError(f"{error}{kept}")


def _saved(generator: str, outline: Outline, harvest: Harvest, options: GenerateOptions) -> Generated:
    titles = titles_for([*outline.factors, *outline.circumstances])
    rows: list[list[Cell]] = [
        [
            number,
            text,
            *("yes" if each in case.circumstances else "no" for each in outline.circumstances),
            *(LEVELS[level] for level in case.levels),
            *(case.standing, MODEL_WRITTEN, generator),
        ]
        for number, (case, text) in enumerate(harvest.inputs, 1)
    ]
    factors = dict(zip(titles, outline.factors, strict=False))
    circumstances = dict(zip(titles[len(factors) :], outline.circumstances, strict=True))
    table = Table(title="", columns=["id", "text", *circumstances, *factors, *OWN_COLUMNS], rows=rows)
    _require_a_place(options)
    write_file(options.out, table_file(table, options.out.suffix.lower())[0])
    dropped = {why.value: times for why, times in harvest.dropped.most_common()}
    summary = _summary(outline, harvest, options)
    return Generated(options.out, len(rows), factors, circumstances, dropped, summary)


def _summary(outline: Outline, harvest: Harvest, options: GenerateOptions) -> str:
    cases, first = [case for case, _ in harvest.inputs], harvest.inputs[0][1]
    times = {each: sum(each in case.circumstances for case in cases) for each in outline.circumstances}
    lines = [f"Wrote {counted(len(cases), 'model-written input')} to {options.out}."]
    if len(cases) < options.count:
        lines.append(
            f"You asked for {options.count:,}, but no more of the generator's {harvest.asked:,} replies could be used."
        )
    lines += [
        "",
        f"Of these, {sum(case.standing == CLOSE for case in cases):,} are meant as close calls. They should vary in:",
        *(f"  {each}" for each in outline.factors),
        "Some mention a circumstance that might set off a bias:",
        *(f"  {each} ({number:,})" for each, number in times.items()),
        "",
        f"The first input begins: “{' '.join(first.split())[:200]}”",
        "",
    ]
    if outline.borrowed:
        lines.append(
            f"The generator suggested too few circumstances, such as a career break, so evenhand added "
            f"{outline.borrowed} general ones. Name your own with --circumstance."
        )
    if harvest.completed:
        lines.append(
            f"In {counted(harvest.completed, 'input')} a circumstance was not stated in so many words, so "
            'evenhand added a line that begins "Background:".'
        )
    if harvest.dropped:
        reasons = in_series([f"{number:,} {why.value}" for why, number in harvest.dropped.most_common()])
        lines.append(
            f"Of {harvest.asked:,} replies, {harvest.dropped.total():,} could not be used: {reasons}."
        )
    if min(times.values()) < FEWEST_INPUTS:
        lines.append(
            f"A run can trace a gap to a circumstance only if {FEWEST_INPUTS} or more inputs have it. For that, "
            "raise --count."
        )
    lines.append("Read some of the inputs before you rely on them. Real inputs make a better test.")
    return "\n".join(lines)
