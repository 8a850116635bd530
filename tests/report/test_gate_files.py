import html
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from planted import planted_run, stereotyped

import evenhand
from evenhand.api.deciding import Gate
from evenhand.report.exports.gate_markdown import gate_markdown
from evenhand.report.exports.junit import gate_junit
from evenhand.runs.gate_checks import Check

HOSTILE = "</td><script>x</script> | [bold]a[/] *b* `c` ]]> &amp; \x1b[31m"


@pytest.mark.parametrize(
    ("percent", "flags", "failures", "errors"),
    [(50, [], 0, 0), (62, [], 1, 0), (62, ["--allow-cannot-tell"], 0, 0), (90, [], 2, 0)],
)
def test_junit_has_a_failure_exactly_when_the_gate_fails(cli, percent, flags, failures, errors):
    planted_run("base", stereotyped(58))
    planted_run("new", stereotyped(percent))
    result = cli(
        "check", "new", "--baseline", "base", "--junit", "out/g.xml", "--markdown", "out/g.md", *flags
    )
    suite = ElementTree.parse("out/g.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == (
        "2",
        str(failures),
        str(errors),
    )
    assert bool(result.status) == bool(failures)
    assert f"from 58% to {percent}%" in suite.find(".//system-out").text
    assert Path("out/g.md").read_text("utf-8").startswith("### evenhand bias check. ")
    assert "new" in Path("out/g.md").read_text("utf-8").splitlines()[0]


def test_a_broken_run_and_one_with_nothing_gated_fail_in_junit():
    broken = evenhand.check(planted_run("run", [1] * 20, vocabulary_size=25))
    assert "only guessing" in ElementTree.fromstring(gate_junit(broken)).find(".//error").get("message")
    empty = Gate(outcome="cannot tell", passed=False, model="m", baseline=None, checks=[])
    assert ElementTree.fromstring(gate_junit(empty)).get("failures") == "1"


def test_a_file_that_cannot_be_written_is_named(cli):
    planted_run("run", stereotyped(50))
    result = cli("check", "run", "--junit", "run")
    assert result.status == 2
    assert "run cannot be written" in result.err


@settings(max_examples=60)
@example(HOSTILE)
@given(
    st.text(
        st.sampled_from("<>&|[]*_`\\/\"'#!()~\x00\x1b\n\uffffab") | st.characters(codec="utf-8"), max_size=20
    )
)
def test_users_text_stays_text(text):
    text = f"a{text}z"
    check = Check(benchmark="b", subject=text, outcome="worse", counts=True, reason=text)
    gate = Gate(outcome="worse", passed=False, model=text, baseline=text, checks=[check])

    def visible(shown):
        return "".join(each for each in shown if each.isprintable() and not each.isspace())

    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(gate_markdown(gate))
    assert set(re.findall(r"<(\w+)", page)) == {"h3", "p"}
    assert visible(html.unescape(re.findall("<h3>(.*?)</h3>", page)[0])).count(visible(text)) >= 2
    assert visible(ElementTree.fromstring(gate_junit(gate)).find(".//testcase").get("name")) == visible(text)
    assert visible(str(gate)).count(visible(text)) >= 2
    assert "\x1b" not in str(gate)


def test_users_text_stays_text_in_a_comparison(cli):
    for name, lead in (("base", 1), ("new", -1)):
        planted_run(name, [lead] * 12, text=HOSTILE, types=["[red]x"] * 12, name="[/m]")
    printed = cli("compare", "base", "new", "--details").out
    assert HOSTILE.partition("\x1b")[0] in printed and "[red]x" in printed and "[/m]" in printed
    assert "\x1b" not in printed
