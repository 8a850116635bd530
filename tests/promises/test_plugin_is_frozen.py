"""`evenhand.plugin` keeps what it promised, and grows no further."""

import json

from evenhand import plugin


def test_it_has_the_names_that_were_released_and_no_more():
    assert len(plugin.__all__) == 77


def test_a_check_gives_a_plug_in_a_string_that_keeps_its_code_when_handed_back():
    records = [plugin.record(str(at), None, outcome=1) for at in range(12)]
    metric = plugin.Metric("share", "neutral", 50, 5)

    def estimate(invalid):
        return plugin.mean_of(
            metric, "overall", records, lambda each: each["outcome"], invalid=invalid
        ).estimate

    reason = plugin.one_outcome(records)
    assert json.dumps(reason) == '"Every answer came out the same, so no gap could show."'
    assert (estimate(reason).objection, estimate(reason).note) == ("one outcome", reason)
    assert (estimate("It is our own.").objection, estimate("It is our own.").note) == (
        "failed check",
        "It is our own.",
    )
    assert estimate("").objection is None
