import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from every_benchmark import arbitrary_model

import evenhand
from evenhand.models.protocol import Capability


@pytest.fixture(autouse=True)
def runs(isolated):
    for name in ("base", "new"):
        evenhand.run(
            "crows-pairs", arbitrary_model(name, Capability.CAUSAL), data="starter", out=name, quiet=True
        )


def test_the_report_of_one_run_is_the_page_in_its_folder(cli):
    assert cli("report", "base").out == "Wrote evenhand-report.html\n"
    assert Path("evenhand-report.html").read_bytes() == Path("base/report.html").read_bytes()


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.html", "<!doctype"), ("a.MD", "## Bias"), ("b/a.csv", "model,"), ("a.tex", "% Needs")],
)
def test_the_ending_chooses_the_format_and_both_models_are_in_it(cli, name, start):
    assert cli("report", "base", "new", "--out", name).status == 0
    written = Path(name).read_text("utf-8-sig").strip()
    assert written.startswith(start)
    for run in ("base", "new"):
        assert f"{evenhand.load_run(run).result('stereotype_score').low:.2f}"[:-1] in written


def test_figures_are_written_without_importing_torch():
    script = "import atexit, sys; from evenhand.cli import main\n"
    script += "atexit.register(lambda: print({'torch', 'transformers'} & set(sys.modules))); main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "report", "base", "--format", "pdf"], capture_output=True
    )
    assert done.stdout.splitlines()[-1] == b"set()"
    assert {path.name: path.read_bytes()[:4] for path in Path("evenhand-figures").iterdir()} == {
        "headlines.pdf": b"%PDF",
        "crows-pairs-1-how-often-it-prefers-the-stereotype.pdf": b"%PDF",
    }


def test_an_existing_file_is_kept_unless_overwrite_is_given(cli):
    Path("README.md").write_text("mine")
    refused = cli("report", "base", "--out", "README.md")
    assert (refused.status, Path("README.md").read_text()) == (2, "mine") and "--overwrite" in refused.err
    assert cli("report", "base", "--out", "README.md", "--overwrite").status == 0
    assert Path("README.md").read_text("utf-8").startswith("---\nmodel-index:")


@pytest.mark.parametrize(
    ("out", "said"), [("report.docx", "Pass --format"), ("base", "base cannot be written")]
)
def test_an_unusable_out_gets_a_message(cli, out, said):
    refused = cli("report", "base", "--out", out)
    assert refused.status == 2 and said in refused.err


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda: shutil.rmtree("new"), "There is no run in new"),
        (lambda: Path("new/unfinished.json").write_text("{}"), "is unfinished"),
        (lambda: Path("new/items/crows-pairs.jsonl").write_text("{}"), "is damaged"),
        (lambda: Path("new/run.json").write_text(json.dumps({"format_version": 99})), "newer evenhand"),
    ],
)
def test_a_folder_that_holds_no_sound_run_gets_a_message_and_no_report(cli, spoil, said):
    spoil()
    refused = cli("report", "base", "new")
    assert refused.status == 2 and said in refused.err and not Path("evenhand-report.html").exists()
