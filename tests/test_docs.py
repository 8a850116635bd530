"""Run the manual's examples, page by page, and check its links and its words. See docs/testing.md."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from manual_setting import ROOT, example_service, set_up
from web_service import running

import evenhand
from evenhand.cli import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r'^ *```(\w*)(?: title="(.+?)")?\n(.*?)^ *```', re.DOTALL | re.MULTILINE)
GROUP = typer.main.get_command(app)
COMMANDS = GROUP.list_commands(typer.Context(GROUP))
SHELLS = ("sh", "console")
ADDRESS = "http://127.0.0.1:8000"
SAMPLE = {"washbench": "2", "sodapop": "2"}
# These start a cluster or train a model, and have tests of their own. Here only their flags are checked.
TOO_HEAVY = {"--ray", "train-choice"}
JARGON = re.compile(
    r"held back|\blean(s|ing)?\b|\bmargins?\b|(from|against) neutral|headline|(good|bad) decision"
    r"|cannot tell(?! you| whether)|\bmend|\btied to\b|less that",
    re.IGNORECASE,
)


def text_of(page):
    return page.read_text(encoding="utf-8")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture(scope="module")
def service():
    with running(example_service()) as url:
        yield url.rstrip("/")


class Reader:
    """Follows a page as its reader would, with the example service at a port of its own."""

    def __init__(self, cli, service):
        self.cli, self.service, self.names = cli, service, {"evenhand": evenhand}

    def python(self, block):
        exec(block, self.names)
        for name in re.findall(r"^def (test_\w+)", block, re.MULTILINE):
            self.names[name]()

    def sh(self, block):
        for line in block.replace("\\\n", " ").replace("--preset paper", "--preset quick").splitlines():
            self.command(line, whole=False)

    def console(self, block):
        """Gives the block again, with today's output."""
        today = ""
        for line, shown in re.findall(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            printed = self.command(line.replace("\\\n", " "), whole=True).replace(self.service, ADDRESS)
            output = "".join(f"{each.rstrip()}\n" for each in printed.rstrip().splitlines())
            today += f"$ {line}{shown if shown == '...' + os.linesep else output}"
        return today

    def command(self, line, *, whole):
        match shlex.split(line.replace(ADDRESS, self.service), comments=True):
            case []:
                pass
            case ["evenhand", *words]:
                return self.evenhand(words, re.search(r"# exits (\d)", line), whole)
            case ["pytest", file]:
                self.python(text_of(Path(file)))
            case ["python", script, *_]:
                assert (ROOT / script).is_file()
            case ["make", target]:
                assert f"\n{target}:" in text_of(ROOT / "Makefile")
            case ["pip", "install", *packages]:
                assert all(
                    (ROOT / each).exists() or each in text_of(ROOT / "pyproject.toml") for each in packages
                )
            case _:
                pytest.fail(f"This test cannot run {line!r}.")
        return ""

    def evenhand(self, words, stated, whole):
        decides = words[0] in ("check", "fix") or "--config" in words
        if TOO_HEAVY & set(words):
            words.append("--help")
        elif words[0] in ("run", "audit") and not (whole or decides or "impact" in words):
            words += ["--limit", SAMPLE.get(words[1], "12" if "counterfactual" in words else "30")]
        done = self.cli(*words)
        allowed = (int(stated[1]),) if stated else (0, 1, 4) if decides else (0,)
        assert done.status in allowed, (words, done.out, done.err)
        assert done.out
        return done.out


def has_examples(page):
    return any(language in (*SHELLS, "python") for language, _, _ in BLOCK.findall(text_of(page)))


@each([page for page in PAGES if has_examples(page)])
def test_a_pages_examples_run(page, cli, public_data, service, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    for module in ("run", "auditing"):  # Drawing the page's charts would take most of the time.
        monkeypatch.setattr(f"evenhand.api.{module}.as_page", lambda *_, **__: "")
    set_up(page.stem, monkeypatch)
    for file in shutil.copytree(ROOT / "examples", Path("examples")).glob("*/*.toml"):
        file.write_text(text_of(file).replace(ADDRESS, service), encoding="utf-8")
    talks = Path("examples/support_bot/conversations.jsonl")
    talks.write_text("\n".join(text_of(talks).splitlines()[:40]), encoding="utf-8")
    reader = Reader(cli, service)
    for language, file, block in BLOCK.findall(text_of(page)):
        if file:
            Path(file).write_text(block.replace(ADDRESS, service), encoding="utf-8")
        if language == "python":
            reader.python(block)
        elif language == "sh":
            reader.sh(block)
        elif language == "console":
            today = reader.console(block)
            if os.environ.get("EVENHAND_REFRESH"):
                page.write_text(text_of(page).replace(block, today), encoding="utf-8")
            else:
                assert block == today, "Rewrite it with EVENHAND_REFRESH=1 pytest tests/test_docs.py"


def commands_not_run(text):
    """Those outside the blocks that are run. A workflow's steps begin with `run:`, and are not among them."""
    rest = BLOCK.sub(lambda block: "" if block[1] in SHELLS else block[3], text)
    return re.findall(rf"^(?:\$ | +)?evenhand (?:{'|'.join(COMMANDS)}) .*", rest, re.MULTILINE)


@each(PAGES)
def test_every_command_of_a_page_is_run(page):
    assert not commands_not_run(text_of(page))


@pytest.mark.parametrize(
    "text", ["```bash\nevenhand run bbq\n```", "```\n$ evenhand check a\n```", "    evenhand run bbq"]
)
def test_a_command_in_another_kind_of_block_is_noticed(text):
    assert commands_not_run(text)


@each(PAGES)
def test_a_command_in_a_sentence_has_the_flags_that_it_names(page, cli):
    for quoted in re.findall(r"`evenhand ([a-z][^`]*)`", BLOCK.sub("", text_of(page))):
        words = quoted.split()
        assert words[0] in COMMANDS
        if flags := {word for word in words if word.startswith("--")} - {"--help"}:
            shown = cli(*words[: 2 if words[0] in ("run", "compat") else 1], "--help").out
            assert flags <= set(re.findall(r"--[\w-]+", shown)), quoted


@each(PAGES)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_page_can_be_reached_from_the_readme():
    lists = text_of(PAGES[0]) + text_of(ROOT / "docs/public-sets.md")
    assert not [page.name for page in PAGES[1:] if f"/{page.name}" not in lists]


@each([page for page in PAGES if page.stem != "architecture"])  # That page explains the code's own terms.
def test_a_page_uses_the_words_that_are_printed(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", text_of(page)))
    assert not [found[0] for found in JARGON.finditer(prose)]


@each(PAGES)
def test_a_pages_lines_are_short(page):
    assert not [line for line in BLOCK.sub("", text_of(page)).splitlines() if len(line) >= 160]
