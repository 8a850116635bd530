from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_run import estimate, made_run

from evenhand.benchmarks.findings import Chart, Point
from evenhand.report import drawing, figures, lineup


def figure_of(*runs):
    return figures.charts(lineup.by_benchmark(runs)["made"], lineup.models(runs))[0]


def forest_of(*runs):
    return figures.forest(lineup.by_benchmark(runs), lineup.models(runs))


def chart(points, kind="intervals", **rest):
    return Chart(kind=kind, title="Chart", points=points, **rest)


def numbers(path):
    return [float(each) for each in path.get("d").translate(str.maketrans("MLHVmz", " " * 6)).split()[:4]]


def read(figure, width=drawing.WIDE):
    """The places of the ticks by their text, and each estimate's shapes, as a reader would find them."""
    root = ElementTree.fromstring(drawing.draw(figure, width))
    ticks = {each.text: float(each.get("x")) for each in root.findall(".//{*}text[@text-anchor='middle']")}
    return root, ticks, [group.findall("{*}path") for group in root.findall(".//{*}title/..")]


def centre(marker):
    return float(marker.get("d")[1:].split()[0])


@pytest.mark.parametrize("width", [drawing.WIDE, drawing.NARROW])
def test_the_forest_puts_estimate_interval_neutral_and_margin_where_the_axis_says(width):
    root, ticks, [(interval, marker)] = read(forest_of(made_run()), width)

    def value(x):
        return 50 + 10 * (x - ticks["50"]) / (ticks["60"] - ticks["50"])

    neutral = root.findall(".//{*}path[@stroke-dasharray]")[-1]
    band = numbers(root.findall(".//{*}path[@class='band']")[-1])
    places = [centre(marker), *numbers(interval)[::2], numbers(neutral)[0], *band[::2]]
    assert list(map(value, places)) == pytest.approx([60, 56, 64, 50, 45, 55], abs=0.03)


def test_half_and_double_are_equally_far_from_a_ratio_of_one():
    points = [Point(label="half", x=0.5), Point(label="double", x=2)]
    _, ticks, [half, double] = read(
        figure_of(made_run(charts=[chart(points, reference=1, logarithmic=True)]))
    )
    assert ticks["1"] - centre(half[0]) == pytest.approx(centre(double[0]) - ticks["1"], abs=0.2)


def test_an_interval_that_runs_off_the_axis_ends_in_an_arrow():
    points = [Point(label="open", x=None, low=2), Point(label="closed", x=2, low=1, high=3)]
    _, _, marks = read(figure_of(made_run(charts=[chart(points, reference=1, logarithmic=True)])))
    assert [sum(shape.get("fill") == "none" for shape in shapes) for shapes in marks] == [1, 0]


def test_models_share_a_chart_and_differ_in_shape_as_well_as_colour():
    runs = [made_run(name, charts=[chart([Point(label="age", x=50)])]) for name in "abcdef"]
    _, _, marks = read(figure_of(*runs))
    assert len({marker.get("d").partition("m")[2] for (marker,) in marks}) == 6


def test_maps_with_their_own_groups_get_a_panel_for_each_model():
    points = [Point(label="Ada", x=1, y=2, series="women")]
    figure = figure_of(*(made_run(name, charts=[chart(points, "scatter")]) for name in "ab"))
    assert ([panel.title for panel in figure.panels], figure.series) == (["a", "b"], ["women"])


def test_an_estimate_with_no_verdict_is_hollow_in_the_forest_and_in_its_chart():
    guess = estimate(verdict="no verdict", toward=None)
    run = made_run(results=[guess], charts=[chart([Point.of(guess)], reference=50)])
    assert [read(each)[2][0][-1].get("class") for each in (forest_of(run), figure_of(run))] == ["hollow"] * 2


def test_a_very_long_chart_keeps_both_ends_and_says_so():
    figure = figure_of(made_run(charts=[chart([Point(label=str(at), x=at) for at in range(5000)])]))
    kept = [mark.x for mark in figure.panels[0].marks]
    assert (kept[0], kept[-1], figure.notes) == (0, 4999, ["150 of 5,000 points are shown."])


VALUES = st.none() | st.sampled_from([0, 1, 50, float("inf"), float("nan")]) | st.floats(-1e9, 1e9)
NAMES = st.sampled_from(["", "a", " ", "long " * 60])
POINTS = st.builds(Point, label=NAMES, x=VALUES, low=VALUES, high=VALUES, y=VALUES, series=NAMES, panel=NAMES)


@settings(max_examples=150)
@given(st.lists(POINTS, max_size=4), st.sampled_from(["intervals", "bars", "scatter"]), st.booleans())
def test_any_chart_is_drawn_with_finite_coordinates(points, kind, logarithmic):
    run = made_run(charts=[chart(points, kind, logarithmic=logarithmic)])
    for figure in figures.charts(lineup.by_benchmark([run])["made"], ["one"]):
        for width in (drawing.WIDE, drawing.NARROW):
            places = " ".join(each.get("d", "") + each.get("x", "") for each in read(figure, width)[0].iter())
            assert "nan" not in places and "inf" not in places
