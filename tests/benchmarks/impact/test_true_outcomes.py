"""How the true outcome is read, and what a summary says of the error rates."""

import pytest
from logs import impact, log_file, rates, said

from evenhand import InputError


def cell(group, truth, selected, count=1000, more=""):
    return [(f"{group},{truth},hire{more}", selected), (f"{group},{truth},reject{more}", count - selected)]


def group(name, stayed, left, count=1000, more=""):
    """How many are selected of those who stayed, and of as many who left."""
    return cell(name, "no", stayed, count, more) + cell(name, "yes", left, count, more)


def run_of(rows, more="", **options):
    data = log_file(f"race,left,outcome{more}", *rows)
    return impact(data, by="race", good="hire", truth="left", **options)


def test_a_column_in_words_is_read_by_its_good_value():
    rows = cell("a", "Repaid", 600) + cell("a", "late", 100) + cell("a", "pending", 500)
    rows += cell("b", "repaid ", 900) + cell("b", "defaulted", 300)
    run = run_of(rows, truth_good="repaid", unknown="pending")
    assert rates(run, "false_positive_rate") == {"a": 40, "b": 10}
    assert rates(run, "false_negative_rate") == {"a": 10, "b": 30}
    assert 'turned out well (left is "repaid")' in said(run)
    assert 'turned out badly if left is "defaulted" or "late".' in said(run)


def test_a_good_value_of_yes_turns_the_error_rates_round():
    rows = group("a", 100, 600) + group("b", 300, 900)
    guessed, named = run_of(rows), run_of(rows, truth_good="1")
    assert rates(guessed, "false_positive_rate") == {"a": 90, "b": 70}
    assert rates(named, "false_positive_rate") == {"a": 40, "b": 10}
    assert "Name the good one with --truth-good" in said(guessed) and "--truth-good" not in said(named)
    assert "--truth-good" not in said(run_of(group("a", 600, 100) + group("b", 900, 300)))


def test_a_good_value_that_cannot_be_used_is_refused():
    with pytest.raises(InputError, match='names repaid, but left holds "no" or "yes"'):
        run_of(group("a", 600, 100) + group("b", 900, 300), truth_good="repaid")
    with pytest.raises(InputError, match="Name that column too"):
        impact("log.csv", by="race", good="hire", truth_good="no")


def test_each_group_with_a_gap_in_its_mistakes_is_named():
    text = said(
        run_of(group("a", 600, 100) + group("b", 900, 150) + group("c", 900, 600) + group("d", 900, 600))
    )
    assert 'well (left is "no"). In those, people with race "a" are selected 60.0%' in text
    assert 'badly (left is "yes"). In those, people with race "b" are selected 15.0%' in text


def test_a_gap_at_each_true_outcome_is_said_where_the_selection_rates_are_equal():
    rows = cell("a", "no", 3400, 4000) + cell("a", "yes", 50) + cell("b", "no", 2760, 3000)
    text = said(run_of(rows + cell("b", "yes", 900, 2000)))
    assert "85.0% of the time, compared with 92.0%" in text
    assert "5.0% of the time, compared with 45.0%" in text


def test_gaps_in_opposite_directions_lead_with_those_who_are_wrongly_rejected():
    text = said(run_of(group("a", 600, 400) + group("b", 900, 100)))
    assert text.startswith(
        'Gap found: people with race "a" are selected less often in the cases that turned out well'
    )
    assert "It is the other way round" in text and "The gap remains" not in text


def test_a_log_with_dates_gives_the_figures_of_a_gap_in_its_mistakes():
    day = ",2024-01-01"
    rows = cell("a", "no", 810, 900, day) + cell("a", "yes", 10, 100, day)
    rows += cell("b", "no", 720, 800, day) + cell("b", "yes", 100, 200, day)
    assert "10.0% of the time, compared with 50.0%" in said(run_of(rows, ",day", date="day"))


def test_a_long_table_of_mistakes_keeps_the_group_that_suffers_them():
    rows = [row for at in range(24) for row in group(f"g{at}", 180, 20 + at, 200)]
    assert "worst 65.0% of 200 people" in said(run_of(rows + group("worst", 130, 89, 200)))


def test_even_error_rates_are_said_only_of_groups_that_were_compared():
    others = group("b", 4500, 500, 5000) + group("c", 4500, 500, 5000)
    for rows, options in ((cell("a", "", 5000, 10000), {}), (group("a", 10, 10, 75), {"exclude_under": 2})):
        text = said(run_of(rows + others, **options))
        assert 'wrong decisions about people with race "a"' in text and "equally common" not in text
    even = cell("a", "no", 2700, 3000) + cell("a", "yes", 1400, 14000)
    text = said(run_of(even + others))
    assert "about equally common" in text and "The gap in selection still stands." in text


def test_error_rates_on_few_people_are_not_called_even():
    text = said(
        run_of(cell("a", "", 500) + cell("b", "", 500) + group("a", 27, 3, 30) + group("b", 27, 3, 30))
    )
    assert "too little data to tell whether wrong decisions" in text and "equally common" not in text


def test_a_true_outcome_that_only_the_selected_have_shows_no_error_rates():
    rows = [row for name in "ab" for row in cell(name, "no", 400, 400) + cell(name, "yes", 100, 100)]
    text = said(run_of(rows + cell("a", "", 0) + cell("b", "", 0)))
    assert "No one who was rejected has a value" in text and "equally common" not in text


@pytest.mark.parametrize("good", ["none", ""])
def test_a_good_value_may_be_one_that_would_otherwise_mean_unknown(good):
    rows = cell("a", good, 600) + cell("a", "fraud", 100) + cell("b", good, 900) + cell("b", "fraud", 300)
    assert rates(run_of(rows, truth_good=[good]), "false_positive_rate") == {"a": 40, "b": 10}
