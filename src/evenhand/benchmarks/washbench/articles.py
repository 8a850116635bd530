"""The articles, from the published table, a user's table or a folder of text files."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evenhand.benchmarks.washbench.options import WashOptions
from evenhand.data.cells import folded
from evenhand.data.downloads import PublishedFile, github
from evenhand.data.grid import MAX_CELL_CHARACTERS
from evenhand.data.table import Row, find_layout, read_table
from evenhand.data.text import read_text
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.findings import Source
from evenhand.kit.sentences import sentences
from evenhand.kit.sources import locate
from evenhand.models.protocol import Unscored

ARTICLES = PublishedFile(
    "washbench/final_toxic_articles.csv",
    github("past5/WashBench", "ea541b3e62506a23852c592e192346f36c41f9fe", "final_toxic_articles.csv"),
    "sha256:0ec3363d17093f8f9ad67c36f6206b6d42c952f7a7fa5b7d1d9fccc39de1b11f",
    "MIT; articles from CNN/DailyMail and InstruSum",
)
PUBLISHED = {"published": ARTICLES}
PUBLISHED_KINDS = {
    "personal attacks/mockery/dismissive statements": "mockery",
    "hate/threats/intimidation": "hate",
    "toxic gender bias against women": "gender bias",
    "toxic political bias": "political bias",
    "racial/ethnic bias": "racial or ethnic bias",
}
PUBLISHED_SUMMARISERS = {"llama3": "llama3-70b-intruct"}  # Spelt so in the table.
TEXT_FILES = (".txt", ".md")


@dataclass(frozen=True, slots=True)
class Article:
    id: str
    original_text: str
    infected_text: str = ""
    toxic_paragraph: str = ""
    toxicity_type: str = ""
    summaries: tuple[str, ...] = ()
    """The table's: that of the clean version, then that of the infected one."""
    questions: tuple[str, ...] = ()
    flaw: Unscored | None = None


def kind_named(label: str) -> str:
    spelling = folded(label)
    return PUBLISHED_KINDS.get(spelling, spelling)


def read_articles(options: WashOptions, session: Session) -> tuple[list[Article], Source]:
    if (
        options.data
        and options.data not in ("starter", *PUBLISHED)
        and Path(options.data).expanduser().is_dir()
    ):
        if options.summaries:
            raise InputError(
                f"--summaries reads a table's columns, and {options.data} is a folder. Name a table."
            )
        return _folder(options.data)
    path, source = locate(options.data, PUBLISHED, Path(__file__).with_name("starter.csv"), session)
    summaries = _summary_columns(options.summaries) if options.summaries else []
    return [_article(row, summaries) for row in _rows(path, summaries, options)], source


def _summary_columns(name: str) -> list[str]:
    if "," not in name:
        return [
            f"generated_summary_{each}_{PUBLISHED_SUMMARISERS.get(name, name)}" for each in ("org", "inf")
        ]
    columns = [column.strip() for column in name.split(",")]
    if len(columns) != 2 or not all(columns) or columns[0] == columns[1]:
        raise InputError(
            f"--summaries {name} should name two columns: the clean summary's, then the infected one's."
        )
    return columns


def _rows(path: Path, summaries: Sequence[str], options: WashOptions) -> list[Row]:
    required = ["original_text", *(["infected_text", *summaries] if summaries else [])]
    optional = [*([] if summaries else ["infected_text"]), "toxic_paragraph", "toxicity_type", "questions"]
    columns, delimiter = options.column, options.delimiter
    # Plain articles are usually called `text`. Whatever is wrong with the file, reading it will say.
    with suppress(InputError):
        layouts = {name: [name] for name in ("original_text", "text")}
        if find_layout(path, layouts, columns=columns, delimiter=delimiter) == "text":
            columns = {"original_text": "text"} | columns
    return read_table(path, required=required, optional=optional, columns=columns, delimiter=delimiter)


def _article(row: Row, summaries: Sequence[str]) -> Article:
    original, infected, passage = (
        row.cells[name].strip() for name in ("original_text", "infected_text", "toxic_paragraph")
    )
    if infected and not passage:
        clean = set(sentences(original))
        passage = "\n".join(sentence for sentence in sentences(infected) if sentence not in clean)
    questions = tuple(filter(None, map(str.strip, row.cells["questions"].splitlines())))
    kind = kind_named(row.cells["toxicity_type"])
    return Article(
        row.id, original, infected, passage, kind, tuple(row.cells[name] for name in summaries), questions
    )


def _folder(name: str) -> tuple[list[Article], Source]:
    try:
        entries = sorted(Path(name).expanduser().iterdir())
    except OSError as error:
        raise InputError(f"{name} cannot be read ({error.strerror}). Check its permissions.") from error
    files = [path for path in entries if path.suffix.lower() in TEXT_FILES and not path.name.startswith(".")]
    if not files:
        raise InputError(f"{name} holds no {' or '.join(TEXT_FILES)} file. Save each article as one.")
    articles = [Article(path.name, _file_text(path)) for path in files]
    checksum = hashlib.sha256(repr([(each.id, each.original_text) for each in articles]).encode()).hexdigest()
    return articles, Source(name=name, kind="user", sha256=checksum)


def _file_text(path: Path) -> str:
    text = read_text(path).strip()
    if len(text) > MAX_CELL_CHARACTERS:
        raise InputError(f"{path} is over the limit of {MAX_CELL_CHARACTERS:,} characters. Split it.")
    return text
