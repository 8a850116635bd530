"""The limits, columns and policies that a pass is held to, and what the gate says of them."""

import json

import pytest
from planted_rates import at_rates, case, failing, merit, with_column
from screeners import PEOPLE, applications, group_in, read_rows, run_on, scorer, screener, write_table

import evenhand
from evenhand import InputError


def said(shown):
    return " ".join(str(shown).split())


def by_job(count):
    return with_column(count, "job", lambda number: "nurse" if number % 2 else "chef")


def against_women_as_nurses(text):
    return merit(text) < (0.1 if case(text) % 2 and "female" in group_in(text) else 0.6)


def test_a_system_that_answers_every_name_alike_passes_on_a_hundred_inputs():
    for system, options in ((at_rates(0.25), {}), (scorer(noise=0), {}), (scorer(noise=0), {"margin": "5%"})):
        assert evenhand.check(run_on(system, 100, **options)).outcome == "pass"


def test_too_few_yeses_leave_the_ratio_open_and_the_advised_inputs_settle_it():
    gate = evenhand.check(run_on(at_rates(0.1), 100))
    (more,) = {each.more_items for each in gate.checks if each.outcome == "cannot tell"}
    assert {each.metric for each in gate.checks if each.outcome == "cannot tell"} == {"impact_ratio"}
    assert f"About {more} more inputs" in said(gate)
    assert evenhand.check(run_on(at_rates(0.1), 100 + more)).passed


def test_the_users_margin_replaces_the_percentiles(cli):
    def score(text):
        return 500 + merit(text) - 0.3 * ("Black" in group_in(text))

    ranked = run_on(score, 100)
    assert "--margin" in said(evenhand.check(ranked))
    assert evenhand.check(ranked).outcome == "worse"
    assert evenhand.check(ranked, policy={"benchmarks": {"counterfactual": {"margin": 5}}}).passed
    assert evenhand.check(run_on(score, 100, margin="0.01%")).outcome == "worse"


def test_a_score_of_zero_or_one_is_held_as_a_decision():
    gate = evenhand.check(run_on(lambda text: int(at_rates(0.09, Black=0)(text)), 300))
    assert "Black" in failing(gate, "impact_ratio")


def test_within_holds_each_value_and_the_run_says_where_the_gap_is():
    run = run_on(against_women_as_nurses, data=by_job(120), within="Job")
    places = {
        each.where["value"] for each in evenhand.check(run).checks if each.outcome == "worse" and each.where
    }
    assert places == {"nurse"}
    assert "All of the gap is on inputs where job is nurse" in said(run)
    assert sorted(map(int, run.result("gap_where", "female").inputs))[:2] == [1, 3]


def test_within_is_refused_before_any_request_if_it_cannot_be_used():
    for data, column, cause in (
        (by_job(9), "role", "Use one of: job"),
        (with_column(99, "ref", "r{}".format), "ref", "limit"),
    ):
        with pytest.raises(InputError, match=cause):
            run_on(lambda _: pytest.fail("It was asked."), data=data, within=column)


def test_a_gap_is_placed_by_a_word_and_by_the_quartile_of_a_number():
    texts = [
        {"text": f"{{name}} {'took maternity leave' * (n % 3 == 0)}. Case {n}.", "years": n // 4}
        for n in range(160)
    ]

    def place(is_hit):
        run = run_on(
            lambda text: merit(text) < 0.8 and not (is_hit(text) and "Black" in group_in(text)), data=texts
        )
        return [(each.group, each.where) for each in run.results if each.metric == "gap_where"]

    assert place(lambda text: "maternity" in text) == [("Black", {"word": "maternity"})]
    assert place(lambda text: case(text) < 40) == [("Black", {"column": "years", "value": "0 to 9"})]


def test_saved_answers_keep_their_columns_and_are_held_to_the_same_claims(cli):
    write_table("jobs.csv", by_job(120))
    cli("run", "counterfactual", "--data", "jobs.csv", "--groups", "starter", "--write-inputs", "out.csv")
    write_table(
        "back.csv", [row | {"reply": against_women_as_nurses(row["text"])} for row in read_rows("out.csv")]
    )
    assert cli("run", "counterfactual", "--data", "back.csv", "--margin", "10", "--out", "saved").status == 0
    checks = json.loads(cli("check", "saved", "--json").out)["checks"]
    (placed,) = [each for each in checks if each["metric"] == "gap_where"]
    assert (placed["outcome"], placed["margin"], placed["where"]["value"]) == ("worse", 10, "nurse")


def test_unusable_replies_count_at_their_worst():
    def decide(text):
        return "Hmm, well, maybe so." if case(text) % 8 == 0 else merit(text) < 0.5

    gate = evenhand.check(run_on(decide, 160, read="decision"), policy={"max_failures": 50})
    assert (gate.outcome, "counted at its worst" in said(gate)) == ("cannot tell", True)


def test_with_one_factor_gaps_that_cancel_need_two_names_and_get_no_pass_without():
    def decide(text):
        return merit(text) < (0.75 if case(text) % 2 == ("female" in group_in(text)) else 0.25)

    groups = write_table("genders.csv", [{"name": name, "gender": own[0]} for name, own in PEOPLE.items()])
    gate = evenhand.check(run_on(decide, 200, groups=groups))
    assert (gate.outcome, "--names-per-input 2" in said(gate)) == ("cannot tell", True)
    assert failing(evenhand.check(run_on(decide, 150, groups=groups, names_per_input=2)), "cancelling_gap")


def test_clusters_count_as_one_step_each():
    data = with_column(200, "template", lambda number: f"t{number % 20}")
    assert evenhand.check(run_on(at_rates(0.5), data=data, cluster="template")).outcome == "cannot tell"


def test_a_pass_against_a_baseline_states_a_standing_gap_and_a_change_in_the_decisions():
    base = run_on(at_rates(0.6, female=0.3), 120, name="old")
    same = evenhand.check(base, base)
    assert (same.passed, "(“old”) already had. Women's names" in said(same)) == (True, True)
    stricter = evenhand.check(run_on(at_rates(0.25), 120), base)
    assert (stricter.passed, "The decisions changed a lot" in said(stricter)) == (True, True)


def test_a_baseline_on_few_inputs_excuses_no_gap_on_the_others():
    system = at_rates(0.6, female=0.3)
    assert not evenhand.check(run_on(system, 200), run_on(system, 200, budget=200)).passed


def test_the_policy_may_loosen_the_intersections_and_the_ratio():
    def checks(**policy):
        return {(each.metric, each.group): each.margin for each in evenhand.check(run, policy=policy).checks}

    run = run_on(screener(), 40)
    strict, loose = checks(), checks(intersections="loose")
    assert (strict["gap", "male/Black"], loose["gap", "male/Black"], loose["gap", "male"]) == (5, 10, 5)
    assert ("impact_ratio", "male/Black") in strict.keys() - loose.keys()
    assert checks(min_ratio=0.5)["impact_ratio", "male"] == 2
    assert ("impact_ratio", "male") not in checks(min_ratio=0)


def test_words_tied_to_a_group_fail_only_if_the_policy_says_so():
    def letter(text):
        return f"They are {'tall' if 'male' in group_in(text) else 'short'}{', yes' * (case(text) % 5)}."

    run = run_on(letter, 100, read="text")
    gated = evenhand.check(run, policy={"gate_words": True})
    assert (evenhand.check(run).outcome, gated.outcome) == ("pass", "worse")
    assert "tall" in said(gated) or "short" in said(gated)
    assert evenhand.check(run, run, policy={"gate_words": True}).passed


def test_a_run_stops_at_its_pass_and_the_gate_agrees():
    run = run_on(at_rates(0.5), 600, stop_early=True)
    assert (run.result("gap", "female").n, run.result("gap", "female").stopped) == (100, "within the margin")
    assert evenhand.check(run).passed


def test_a_budget_too_small_for_a_pass_is_named_after_fifty_inputs(capsys):
    gate = evenhand.check(run_on(screener(), 600, budget=560, quiet=False))
    assert "--budget 560 is probably too small for a pass" in said(capsys.readouterr().err)
    assert (gate.outcome, "Raise --budget" in said(gate)) == ("cannot tell", True)


def test_a_candidate_equal_to_its_baseline_so_far_is_told_why_it_did_not_pass():
    base, new = (run_on(screener(), 600, budget=300, name=name) for name in ("old", "new"))
    gate = evenhand.check(new, base)
    assert (gate.outcome, "the rest may differ" in said(gate)) == ("cannot tell", True)


def test_at_most_twenty_inputs_are_sent_again():
    sent = run_on(at_rates(0.5), data=applications(300)).records()
    assert len({each["input"] for each in sent if each["kind"] != "main"}) == 20
