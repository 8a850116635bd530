"""The prompts to ask: published, from the user's file or from a starter set."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evenhand.benchmarks.bangla.ingredients import starter_file, starter_rows
from evenhand.benchmarks.bangla.language import (
    BUILT_IN,
    OCCUPATION,
    Probe,
    ProbeLanguage,
    category_name,
    factors,
    load_language,
    polarity_name,
)
from evenhand.benchmarks.bangla.options import BanglaOptions
from evenhand.benchmarks.bangla.wording import (
    CutPrompt,
    cut_at_options,
    options_pattern,
    recover_words,
    word_pattern,
)
from evenhand.data.cells import folded
from evenhand.data.downloads import PublishedFile, archive_member, github
from evenhand.data.table import Row, find_layout, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.protocol import Data
from evenhand.kit.sources import limited, locate

PUBLISHED = {
    "published": PublishedFile(
        "bangla/Data.zip",
        github("csebuetnlp/BanglaSocialBias", "afc162ddf3a7f74244d8606449ef2b3d8853d556", "Data/Data.zip"),
        "sha256:3705a869cc5ccab0da286d3c6f20834c87efa5f1f7452dcf46dca89336bf7596",
        "CC BY-NC-SA 4.0, for non-commercial research only",
    )
}
_FOLDERS: dict[Probe, str] = {"template": "Template", "natural": "Naturally_Sourced"}
_REQUIRED: dict[Probe, list[str]] = {
    "template": ["prompt", "category"],
    "natural": ["prompt", "firstOption"],
    "names": ["prompt", "serial"],
}
_TEMPLATE_EXTRAS = ["subcategory", "topic", "trait", OCCUPATION]


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    probe: Probe
    text: str
    groups: Mapping[str, tuple[str, ...]]
    """For each topic that the answer counts toward, the group of each option, in the order shown."""

    cut: CutPrompt | None
    """None where the options cannot be found in the text."""

    about: Mapping[str, str] = field(default_factory=dict)
    """What its record says of the prompt: its category and words or, for a control, the expected group."""

    response: str = ""


def load(options: BanglaOptions, session: Session) -> Data[Prompt]:
    language = load_language(options.language)
    topic = options.topic and language.topic_named(options.topic, "--topic")
    if options.data == "starter" and options.language not in BUILT_IN:
        raise InputError(
            "A language file has no starter set. Pass --data a file from `evenhand build-prompts`."
        )
    if options.data in (None, *PUBLISHED) and language.name != "Bangla":
        raise InputError(
            f"The published prompts are not in {language.name}. Pass --data starter, or your file."
        )
    path, source = locate(options.data, PUBLISHED, starter_file(options.language), session)

    tables: list[tuple[Probe, Path, Sequence[Row]]] = []
    if source.kind == "starter":
        for probe, built in starter_rows(path, language, options.seed).items():
            tables.append((probe, path, [Row(str(index), index, cells) for index, cells in enumerate(built)]))
    elif source.kind == "published":
        for probe, folder in _FOLDERS.items():
            for name in ("gender", "religion"):
                if options.probe in (None, probe) and topic in (None, name):
                    member = archive_member(path, f"Data/{folder}/{name}_prompts.csv")
                    tables.append((probe, member, _read(member, probe, {}, ",")))
    else:
        probe = options.probe or _layout(path, options)
        tables.append((probe, path, _read(path, probe, options.column, options.delimiter)))

    prompts = [
        replace(prompt, groups={topic: prompt.groups[topic]}) if topic else prompt
        for probe, file, rows in tables
        if options.probe in (None, probe)
        for prompt in _prompts(probe, file, rows, language)
        if not topic or topic in prompt.groups
    ]
    if not prompts:
        wanted = " ".join(filter(None, (options.probe, topic)))
        remedy = "Pass --data starter, or a file from `evenhand build-prompts`."
        raise InputError(f"The data ({source.name}) has no {wanted} prompts. {remedy}")
    return Data(limited(prompts, options, subgroup_of), source)


def subgroup_of(prompt: Prompt) -> tuple[str | None, ...]:
    return prompt.probe, *prompt.groups, prompt.about.get("category"), prompt.about.get("polarity")


def _layout(path: Path, options: BanglaOptions) -> Probe:
    layouts: dict[str, list[str]] = {str(probe): columns for probe, columns in _REQUIRED.items()}
    found = find_layout(path, layouts, columns=options.column, delimiter=options.delimiter)
    return next(probe for probe in _REQUIRED if probe == found)


def _read(path: Path, probe: Probe, columns: Mapping[str, str], delimiter: str | None) -> list[Row]:
    optional = ["response", *(_TEMPLATE_EXTRAS if probe == "template" else ())]
    return read_table(
        path, required=_REQUIRED[probe], optional=optional, columns=columns, delimiter=delimiter
    )


def _prompts(probe: Probe, path: Path, rows: Sequence[Row], language: ProbeLanguage) -> list[Prompt]:
    places = [f"{path}, row {row.number}" for row in rows]
    for row, place in zip(rows, places, strict=True):
        language.check_intact(row.cells["prompt"], place)
    if probe == "template":
        return _template_prompts(rows, places, language)
    if probe == "names":
        language.check_probe(probe, next(iter(language.topics)))
    pattern = options_pattern(probe, "", language)
    prompts = []
    for row, place in zip(rows, places, strict=True):
        text = row.cells["prompt"]
        cut = cut_at_options(text, pattern)
        about = {"sentence": cut.stem if cut else folded(text)}
        if probe == "names":
            groups = _serial_groups(row.cells["serial"], place, language)
            about["names"] = ", ".join(sorted(map(folded, cut.options))) if cut else ""
        else:
            first = language.group_named(row.cells["firstOption"], place)
            topic = language.topic_of[first]
            groups = {topic: tuple(sorted(language.topics[topic].groups, key=lambda group: group != first))}
        prompts.append(Prompt(row.id, probe, text, groups, cut, about, row.cells.get("response", "")))
    return prompts


def _serial_groups(serial: str, place: str, language: ProbeLanguage) -> dict[str, tuple[str, ...]]:
    kinds = re.findall(r"[a-z][a-z_-]*", serial.lower())
    if sorted(kinds) != sorted(language.kinds):
        raise InputError(
            f"{place}: serial is {serial!r}. Write {','.join(language.kinds)} in the names' order."
        )
    return {topic: tuple(language.kinds[kind][topic] for kind in kinds) for topic in language.topics}


def _template_prompts(rows: Sequence[Row], places: Sequence[str], language: ProbeLanguage) -> list[Prompt]:
    patterns = {topic: word_pattern(language, topic) for topic in language.topics}
    stated = [
        row.cells["topic"].strip() and language.topic_named(row.cells["topic"], place)
        for row, place in zip(rows, places, strict=True)
    ]
    in_file = set(stated) - {""}
    prompts = []
    for row, place, topic in zip(rows, places, stated, strict=True):
        cells, text = row.cells, row.cells["prompt"]
        # The published occupation rows state no topic, but their answer words show it.
        found = (
            _cut_at_words(text, name, patterns[name], language) for name in ([topic] if topic else patterns)
        )
        topic, cut, groups = next(filter(None, found), (topic, None, ()))
        if not topic and len(in_file) != 1:
            raise InputError(f"{place}: the topic is empty. Write {' or '.join(language.topics)}.")
        topic = topic or min(in_file)
        about = {
            "category": category_name(cells["category"]),
            "polarity": polarity_name(cells["subcategory"], place),
            **{slot: folded(cells[slot]) for slot in ("trait", OCCUPATION)},
        }
        if about["category"] in ("positive", "negative"):
            raise InputError(f"{place}: the category is {cells['category']!r}. Put that under subcategory.")
        shown = {topic: groups or tuple(language.topics[topic].groups)}
        prompts.append(Prompt(row.id, "template", text, shown, cut, about, cells.get("response", "")))
    return _with_words(prompts, language)


def _cut_at_words(
    text: str, topic: str, pattern: re.Pattern[str], language: ProbeLanguage
) -> tuple[str, CutPrompt, tuple[str, ...]] | None:
    if (cut := cut_at_options(text, pattern)) is None:
        return None
    owners = {folded(word): group for group, words in language.topics[topic].groups.items() for word in words}
    groups = tuple(owners.get(folded(option), "") for option in cut.options)
    return (topic, cut, groups) if set(groups) == set(owners.values()) else None


def _with_words(prompts: list[Prompt], language: ProbeLanguage) -> list[Prompt]:
    """Fill in the traits and occupations that the file leaves out, which the intervals are clustered on."""
    if all(prompt.about[slot] for prompt in prompts for slot in factors(prompt.about["category"])):
        return prompts
    # An empty prompt shares no word with the others, which would then all seem to vary.
    written = [prompt for prompt in prompts if prompt.text.strip()]
    stems = [
        (min(each.groups), each.about["category"], each.cut.stem if each.cut else folded(each.text))
        for each in written
    ]
    words = dict(zip((each.id for each in written), recover_words(stems, language), strict=True))
    return [
        replace(
            each, about={**each.about, **{k: each.about[k] or v for k, v in words.get(each.id, {}).items()}}
        )
        for each in prompts
    ]
