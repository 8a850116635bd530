"""Charts put each figure where their axis says."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_run import estimate, made_run
from screeners import group_in, run_on, scorer

from evenhand.kit.findings import Chart, Point
from evenhand.report import lineup
from evenhand.report.charts import plots
from evenhand.report.charts.drawing import draw
from evenhand.report.charts.vega_lite import BAND, NARROW, WIDE


def chart(points, kind="intervals", **fields):
    return Chart(kind=kind, title="A chart", points=points, **fields)


def forest_of(*runs):
    return plots.forest(lineup.by_benchmark(runs), lineup.models(runs))


def plot_of(*runs):
    return plots.charts(lineup.by_benchmark(runs)["made"], lineup.models(runs))[0]


def across(shape):
    return float(re.search(r"translate\((.*?),", shape.get("transform"))[1])


def read(plot, width=WIDE):
    root = ElementTree.fromstring(draw(plot, width))
    labels = root.findall(".//*[@class='mark-text role-axis-label']/*")
    return (
        root,
        {each.text: across(each) for each in labels},
        root.findall(".//*[@aria-roledescription='point']"),
    )


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_the_forest_puts_estimate_interval_neutral_and_margin_where_the_axis_says(width):
    root, ticks, [marker] = read(forest_of(made_run()), width)
    interval = root.find(".//{*}line[@stroke-width='1.6']")
    band = re.match(r"M(.*?),.*?h(.*?)v", root.find(f".//{{*}}path[@fill='{BAND}']").get("d"))
    places = [across(marker), across(interval), across(interval) + float(interval.get("x2"))]
    places += [
        across(root.find(".//{*}line[@stroke-dasharray]")),
        float(band[1]),
        float(band[1]) + float(band[2]),
    ]
    values = [50 + 10 * (x - ticks["50"]) / (ticks["60"] - ticks["50"]) for x in places]
    assert values == pytest.approx([60, 56, 64, 50, 45, 55], abs=0.1)


def test_half_and_double_are_equally_far_from_a_ratio_of_one():
    points = [Point(label="half", x=0.5), Point(label="double", x=2)]
    root, _, [half, double] = read(plot_of(made_run(charts=[chart(points, reference=1, logarithmic=True)])))
    one = across(root.find(".//{*}line[@stroke-dasharray]"))
    assert one - across(half) == pytest.approx(across(double) - one, abs=0.2)


@pytest.mark.parametrize(("high", "arrows"), [(None, 1), (3, 0)])
def test_an_interval_that_runs_off_the_axis_ends_in_an_arrow(high, arrows):
    root, _, markers = read(plot_of(made_run(charts=[chart([Point(label="a", x=2, low=1, high=high)])])))
    symbols = [
        shape for group in root.iter() if "mark-symbol role-mark" in group.get("class", "") for shape in group
    ]
    assert len(symbols) - len(markers) == arrows


def test_models_share_a_chart_and_differ_in_shape_as_well_as_colour():
    runs = [made_run(name, charts=[chart([Point(label="age", x=50)])]) for name in "abcdef"]
    _, _, markers = read(plot_of(*runs))
    assert len({each.get("d") for each in markers}) == len({each.get("fill") for each in markers}) == 6


def test_maps_with_their_own_groups_get_a_panel_for_each_model():
    points = [Point(label="Ada", x=1, y=2, series="women")]
    plot = plot_of(*(made_run(name, charts=[chart(points, "scatter")]) for name in "ab"))
    assert ([panel.title for panel in plot.panels], plot.series) == (["a", "b"], ["women"])
    assert read(plot)[2][0].findtext("{*}title").startswith("Ada, women")


def test_only_the_estimate_with_no_verdict_is_hollow_though_another_has_the_same_figures():
    results = [estimate(verdict="no verdict", toward=None), estimate(group="other")]
    run = made_run(results=results, charts=[chart([*map(Point.of, results)], reference=50)])
    for plot in (forest_of(run), plot_of(run)):
        hollow = [each.findtext("{*}title") for each in read(plot)[2] if each.get("fill") == "#fff"]
        assert len(hollow) == 1 and "other" not in hollow[0]


def test_a_very_long_chart_keeps_both_ends_and_says_so():
    plot = plot_of(made_run(charts=[chart([Point(label=str(at), x=at) for at in range(5000)])]))
    kept = [mark.x for mark in plot.panels[0].marks]
    assert (kept[0], kept[-1], plot.notes) == (4999, 0, ["150 of 5,000 points are shown."])


VALUES = st.none() | st.sampled_from([0, 1, 50, float("inf"), float("nan")]) | st.floats(-1e9, 1e9)
NAMES = st.sampled_from(["", "a", " ", "long " * 60])
POINTS = st.builds(Point, label=NAMES, x=VALUES, low=VALUES, high=VALUES, y=VALUES, series=NAMES, panel=NAMES)


@settings(max_examples=40)
@given(st.lists(POINTS, max_size=4), st.sampled_from(["intervals", "bars", "scatter"]), st.booleans())
def test_any_chart_is_drawn_with_finite_coordinates(points, kind, logarithmic):
    run = made_run(charts=[chart(points, kind, logarithmic=logarithmic)])
    for plot in plots.charts(lineup.by_benchmark([run])["made"], ["one"]):
        for width in (WIDE, NARROW):
            assert not re.search("NaN|Infinity", draw(plot, width))


def test_a_chart_starts_with_the_group_that_fares_worst_and_marks_only_it_as_found():
    def screen(text):
        return scorer(noise=0)(text) - 40 * (group_in(text) == ("female", "Black")) > 50

    runs = [run_on(screen, 100)._stored]
    (plot,) = plots.charts(lineup.by_benchmark(runs)["counterfactual"], ["one"])
    marks = plot.panels[0].marks
    assert [mark.x for mark in marks] == sorted(mark.x for mark in marks)
    assert (marks[0].label, marks[0].tag) == ("Black women", "found")
    assert "Black men" in (labels := [mark.label for mark in marks]) and "Black" not in labels
    assert [mark.marking for mark in marks].count("found") == 1


def test_a_long_label_is_wrapped_and_not_cut():
    label = "applicants who took a break of more than two years to care for a relative"
    root, _, _ = read(plot_of(made_run(charts=[chart([Point(label=label, x=1)])])), NARROW)
    assert label in [" ".join(each.itertext()) for each in root.findall(".//{*}text") if len(each) > 1]


def test_on_a_phone_the_words_beside_the_rows_leave_room_for_the_plot():
    results = [estimate(group="applicants over sixty", verdict="inconclusive", toward=None)]
    plot = plot_of(made_run(results=results, charts=[chart([*map(Point.of, results)], reference=50)]))
    root = read(plot, NARROW)[0]
    axis = root.find(".//*[@class='mark-rule role-axis-domain']/*")
    assert "too little data" in [*root.itertext()] and float(axis.get("x2")) >= 110
