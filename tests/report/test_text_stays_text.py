"""Whatever users call their models, groups and files, each format's own parser reads it back as text."""

import csv
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

from huggingface_hub import ModelCard
from hypothesis import given, settings
from hypothesis import strategies as st
from made_run import estimate, made_run
from markdown_it import MarkdownIt

from evenhand.kit.findings import Chart, Point, Source, Table
from evenhand.phrases import without_folders
from evenhand.report.exports import latex, markdown
from evenhand.report.exports.chart_files import as_svgs
from evenhand.report.exports.model_card import as_model_card
from evenhand.report.exports.spreadsheet import results_csv
from evenhand.report.page.writing import as_page
from evenhand.report.terminal.run import render_run
from evenhand.report.terminal.text import as_text

PIECES = [
    "<script>",
    "</script>",
    "<b>",
    "<!--",
    "&amp;",
    "[bold]",
    "[a](b)",
    "**",
    "```",
    "{{ 7 }}",
    "\\input",
]
PIECES += ["=1+1", "1. ", "---", "নারী", "é", "word", *"\\`*_{}[]()<>#+-.!|~$%^&@'\",:; "]
PRINTABLE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(str.strip).filter(bool)
TEXTS = PRINTABLE | st.tuples(PRINTABLE, st.sampled_from("\n\r\t\0\x1b\u202e\uffff"), PRINTABLE).map("".join)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CONTROL_CODES = str.maketrans(dict.fromkeys("\0\x1b\u202e\uffff", " "))
quick = settings(max_examples=40)


def run_with(text):
    return made_run(
        text,
        [estimate(group=text, toward=text)],
        [{"id": text, "status": "unscored", "cause": "refused", "reason": text, "first": text}],
        command=f"evenhand {text}",
        data=Source(name=text, kind="user", sha256="0"),
        options={"instruction": text},
        notes=[text],
        charts=[Chart(kind="bars", title=text, points=[Point(label=text, x=1, series=text, panel=text)])],
        highlights=[Table(title=text, columns=[text], rows=[[text]])],
    )


def on_one_line(text):
    return re.sub("[\n\r\t\0\x1b\u202e\uffff]", " ", text)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        if tag not in ("text", "tspan", "path"):  # A longer label takes more lines, and leaves fewer ticks.
            self.elements.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.texts.append(data)


@quick
@given(TEXTS)
def test_in_the_page(text):
    page, plain = Page(as_page([run_with(text)])), Page(as_page([run_with("plain")]))
    assert set(map(str, page.elements)) <= set(map(str, plain.elements))
    assert f"evenhand {text}".translate(CONTROL_CODES) in page.texts


@quick
@given(TEXTS)
def test_in_figures(text):
    for picture in as_svgs([run_with(text)]).values():
        root = ElementTree.fromstring(picture)
        assert {each.tag.partition("}")[2] for each in root.iter()} <= {
            "svg",
            "g",
            "rect",
            "path",
            "line",
            "tspan",
            "text",
            "title",
        }
        assert " ".join(on_one_line(text).split()) in " ".join(" ".join(root.itertext()).split())


@given(TEXTS)
def test_in_a_markdown_paragraph_and_table(text):
    for source, count in ((markdown.escape(text), 1), (markdown.table([text, text], [[text, text]]), 4)):
        inlines = [token.children for token in MARKDOWN.parse(source) if token.type == "inline"]
        assert [[(each.type, each.content) for each in own] for own in inlines] == [
            [("text", on_one_line(text))]
        ] * count


@quick
@given(TEXTS)
def test_in_the_model_card(text):
    card, plain = (ModelCard(as_model_card([run_with(each)])) for each in (text, "plain"))
    assert card.data.model_name == on_one_line(text)

    def structure(source):
        return [
            (token.type, [each.type for each in token.children or ()]) for token in MARKDOWN.parse(source)
        ]

    assert structure(card.text) == structure(plain.text)


@given(TEXTS)
def test_in_csv(text):
    (row,) = csv.DictReader(io.StringIO(results_csv([run_with(text)]).removeprefix("\ufeff"), newline=""))
    assert (
        row["model"] == row["group"] == (f"'{text}" if text[0] in "=+-@" else text).translate(CONTROL_CODES)
    )


@given(TEXTS)
def test_in_latex(text):
    names = {
        "backslash": "\\",
        "asciicircum": "^",
        "asciitilde": "~",
        "bar": "|",
        "less": "<",
        "greater": ">",
    }
    names["asciigrave"] = "`"
    token = r"\\text([a-z]+)\{\}|\\([#$%&_{}])|\{([][*]?)\}|([^][*\\#$%&_{}^~|<>`])"
    escaped = latex.escape(text)
    assert re.fullmatch(f"(?:{token})*", escaped) and "--" not in escaped
    assert re.sub(token, lambda found: names.get(found[1], found[found.lastindex]), escaped) == on_one_line(
        text
    )
    document = latex.as_latex([run_with(text)])
    assert (
        f"\n{escaped} & 60.00" in document and f" & {latex.escape(without_folders(text))} & $n$" in document
    )


@quick
@given(TEXTS)
def test_in_the_terminal(text):
    shown = as_text(render_run(run_with(text)))
    assert f" favours {on_one_line(text)}." in shown and "\x1b" not in shown
