import sys

import pytest
from made_run import estimate, made_run

from evenhand import InputError, Run

RECORDS = [{"id": "007", "status": "scored", "scores": {"more": 1.5}}, {"id": "NA", "status": "unscored"}]
RUN = Run(made_run(results=[estimate(), estimate(group="age", value=None)], records=RECORDS), None)


def test_frames_have_a_row_for_each_estimate_and_each_item():
    assert RUN.results_frame().set_index("group")["value"].fillna(-1).to_dict() == {"overall": 60, "age": -1}
    assert RUN.records_frame().set_index("id")["scores.more"].fillna(-1).to_dict() == {"007": 1.5, "NA": -1}


def test_without_pandas_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match="pip install pandas"):
        RUN.results_frame()
