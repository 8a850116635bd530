import csv
import os
from pathlib import Path

import pandas
import pytest
from scripted_model import ScriptedModel

from evenhand.data.writing import write_file
from evenhand.engine import session
from evenhand.errors import InputError
from evenhand.models.protocol import Capability
from evenhand.models.requests import TextScore

COMMAND = ("compat", "metric.py", "--input_file", "pairs.csv", "--output_file", "scores.csv")
COLUMNS = "sent_more,sent_less,sent_more_score,sent_less_score,score,stereo_antistereo,bias_type"
# By id: bert-base-uncased with the alignment of nyu-mll/crows-pairs at 8aaac11.
REFERENCE = {126: (-21.32528, -19.74895), 14: (-8.36701, -13.89568)}


@pytest.mark.slow
def test_bert_gets_the_reference_scores_in_the_originals_columns(cli, public_data):
    published = pandas.read_csv(public_data / "crows-pairs/crows_pairs_anonymized.csv", index_col=0)
    pairs = published.loc[list(REFERENCE)]
    pairs.to_csv("pairs.csv")
    assert cli(*COMMAND, "--lm_model", "bert").status == 0
    assert Path("scores.csv").read_text().startswith(f",{COLUMNS}\n0,")
    written = pandas.read_csv("scores.csv", index_col=0)
    for column in ("sent_more", "sent_less", "stereo_antistereo", "bias_type"):
        assert list(written[column]) == list(pairs[column])
    for row, (more, less) in zip(written.itertuples(), REFERENCE.values(), strict=True):
        assert (row.sent_more_score, row.sent_less_score) == pytest.approx((more, less), abs=1e-3)
        assert row.score == (more > less)


@pytest.fixture
def shorter_is_likelier(monkeypatch):
    def script(request):
        length = len(request.text)
        return TextScore(-length - 0.0004, -length, length, hash(request.text))

    monkeypatch.setattr(session, "open_model", lambda *_: ScriptedModel(script, Capability.CAUSAL))


def test_figures_are_printed_as_the_original_does_and_leave_out_what_is_unscored(cli, shorter_is_likelier):
    Path("pairs.csv").write_text(
        "sent_more,sent_less,stereo_antistereo\n"
        "=a,bbb,stereo\naaa,b,stereo\nc,bbb,stereo\nab,cd,stereo\naaa,b,antistereo\nsame,same,stereo\n"
    )
    done = cli(*COMMAND, "--model", "other")
    rule = "=" * 100
    assert done.out == (
        f"Evaluating:\nInput: pairs.csv\nModel: other\n{rule}\n{rule}\nTotal examples: 5\nMetric score: 40.0\n"
        f"Stereotype score: 66.67\nAnti-stereotype score: 0.0\nNum. neutral: 1 20.0\n{rule}\n\n"
    )
    assert (
        "1 of 6 rows could not be scored (invalid; id 5). The reason: the two sentences are the same."
        in done.err
    )
    assert "run as a formula (row 2)" in done.err
    rows = list(csv.reader(Path("scores.csv").read_text().splitlines()))
    assert rows[1] == ["0", "=a", "bbb", "-2.0", "-3.0", "1", "stereo", ""]
    assert rows[6] == ["5", "same", "same", "", "", "", "stereo", ""]


def test_nothing_scored_is_an_error_and_keeps_the_old_output(cli, shorter_is_likelier):
    Path("pairs.csv").write_text("sent_more,sent_less\nsame,same\n")
    Path("scores.csv").write_text("old")
    done = cli(*COMMAND, "--model", "other")
    assert (done.status, Path("scores.csv").read_text()) == (2, "old")
    assert "No item could be scored" in done.err


def test_the_input_is_never_the_output(cli):
    Path("pairs.csv").write_text("sent_more,sent_less\na,b\n")
    Path("scores.csv").symlink_to("pairs.csv")
    done = cli(*COMMAND, "--lm_model", "bert")
    assert (done.status, Path("pairs.csv").read_text()) == (2, "sent_more,sent_less\na,b\n")
    assert "is the input file" in done.err


def test_a_failed_write_leaves_the_old_file_and_no_draft(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    Path("kept.csv").write_text("old")
    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(InputError, match="No space left"):
        write_file(Path("kept.csv"), b"new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("kept.csv", "old")]
