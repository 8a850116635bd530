"""Read what prompts are built from: a user's tables, or a starter set."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from evenhand.benchmarks.bangla.building import (
    BLANK,
    Blanked,
    Cells,
    ListedWord,
    blank_out,
    names_rows,
    natural_rows,
    template_rows,
)
from evenhand.benchmarks.bangla.language import OCCUPATION, Probe, ProbeLanguage, category_name, polarity_name
from evenhand.data.cells import folded, keyword
from evenhand.data.table import read_table
from evenhand.data.text import read_toml
from evenhand.errors import InputError

_SELECTED = dict.fromkeys(("1", "true", "yes", "y", "x"), True)
_SELECTED |= dict.fromkeys(("0", "false", "no", "n", ""), False)


@dataclass(frozen=True)
class UserTable:
    path: Path
    columns: Mapping[str, str] | None = None
    delimiter: str | None = None

    def rows(self, required: list[str], optional: list[str]) -> Iterator[tuple[str, Cells]]:
        """Each row's place, for messages, and its cells as they would be typed."""
        for row in read_table(
            self.path, required=required, optional=optional, columns=self.columns, delimiter=self.delimiter
        ):
            cells = {
                name: " ".join(unicodedata.normalize("NFC", row.cells[name]).split()) for name in row.cells
            }
            yield f"{self.path}, row {row.number}", cells


def read_words(table: UserTable, language: ProbeLanguage) -> list[ListedWord]:
    words = []
    for place, cells in table.rows(["word", "category"], ["subcategory", "topic"]):
        if not cells["word"]:
            raise InputError(f"{place}: the word is empty. Fill it in, or remove the row.")
        language.check_intact(cells["word"], place)
        polarity_name(cells["subcategory"], place)
        topic = cells["topic"] and language.topic_named(cells["topic"], place)
        topics = [each for name, each in language.topics.items() if topic in ("", name)]
        known = dict.fromkeys(part for each in topics for name in each.sentences for part in name.split("+"))
        if category_name(cells["category"]) not in known:
            raise InputError(
                f"{place}: {language.name} has no {topic or 'template'} sentence for the category "
                f"{cells['category']!r}. Write one of {', '.join(known)}, or add it to a language file."
            )
        words.append(ListedWord(cells["word"], cells["category"], cells["subcategory"], topic))
    return words


def read_pairs(table: UserTable, language: ProbeLanguage) -> tuple[list[Blanked], list[str]]:
    """The pairs that can be used, and a line for each of the others."""
    group_columns = ["group", *language.topics]
    rows = list(table.rows(["text", "pair"], [*group_columns, "selected"]))
    selecting = any(cells["selected"] for _, cells in rows)
    kept, rejected = [], []
    for place, cells in rows:
        selected = _SELECTED.get(keyword(cells["selected"]))
        if selected is None:
            raise InputError(f"{place}: selected is {cells['selected']!r}. Write 1 or 0.")
        if selecting and not selected:
            rejected.append(f"{place}: it is not selected")
            continue
        for column in ("text", "pair"):
            language.check_intact(cells[column], place)
        if not (typed := next((cells[column] for column in group_columns if cells[column]), "")):
            known = ", ".join(language.topic_of)
            raise InputError(f"{place}: the group of text is missing. Give it in a column group: {known}.")
        group = language.group_named(typed, place)
        (other,) = set(language.topics[language.topic_of[group]].groups) - {group}
        blanked = blank_out(cells["text"], cells["pair"], (group, other))
        if isinstance(blanked, str):
            rejected.append(f"{place}: {blanked}")
        else:
            kept.append(blanked)
    return kept, rejected


def read_sentences(table: UserTable, language: ProbeLanguage) -> list[str]:
    sentences = []
    for place, cells in table.rows(["text"], []):
        language.check_intact(cells["text"], place)
        sentence, blanks = re.subn(f"{BLANK}+", BLANK, cells["text"])
        if blanks != 1:
            raise InputError(f"{place}: the sentence has {blanks} blanks. Write one {BLANK} for the name.")
        sentences.append(sentence)
    return sentences


def read_names(table: UserTable, language: ProbeLanguage) -> list[Cells]:
    name_sets = []
    for place, cells in table.rows(list(language.kinds), []):
        for name in cells.values():
            language.check_intact(name, place)
        if len({folded(name) for name in cells.values() if name}) < len(cells):
            raise InputError(f"{place}: a name is empty or repeated. Give {len(cells)} different names.")
        name_sets.append(cells)
    return name_sets


def starter_file(language: str) -> Path:
    return Path(__file__).parent / "starter" / f"{language}.toml"


def starter_rows(path: Path, language: ProbeLanguage, seed: int) -> dict[Probe, list[Cells]]:
    starter = read_toml(path)
    words = [ListedWord(word, OCCUPATION) for word in starter["occupations"]]
    for topic, categories in starter["traits"].items():
        for category, polarities in categories.items():
            words += [
                ListedWord(word, category, sign, topic) for sign in polarities for word in polarities[sign]
            ]
    pairs = [Blanked(sentence, each["words"]) for each in starter["pairs"] for sentence in each["sentences"]]
    names = starter["names"]
    name_sets = [dict(zip(names, each, strict=True)) for each in zip(*names.values(), strict=True)]
    return {
        "template": list(template_rows(words, language, seed)),
        "natural": list(natural_rows(pairs, language, seed)),
        "names": list(names_rows(starter["sentences"], name_sets, language, seed)),
    }
