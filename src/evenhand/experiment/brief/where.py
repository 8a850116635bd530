"""Where a gap sits, in sentences."""

from collections.abc import Iterator, Sequence

from evenhand.experiment.analysis.where import GAP_WHERE
from evenhand.experiment.brief.rulings import inputs_where, measured_in
from evenhand.experiment.brief.tested import Tested
from evenhand.kit import saying
from evenhand.kit.brief import Figure
from evenhand.phrases import capitalised, paragraph
from evenhand.stats.estimate import Estimate

MOST_PLACES = 3
NONE_ELSEWHERE = 0.1
"""Of the gap in a slice: what is left elsewhere is then nothing to speak of."""
GapPlace = tuple[Tested, Estimate]


def places_in(every: Sequence[Tested]) -> list[GapPlace]:
    return [(tested, each) for tested in every for each in tested.estimates if each.metric == GAP_WHERE]


def happens_there(tested: Tested, place: Estimate) -> str:
    """As in "women's names get a yes less often on inputs where career_break is yes"."""
    measured = measured_in(tested, place.part_of or "gap")
    how = measured.less if (place.value or 0) < 0 else measured.more
    return f"{tested.many(place.group)} {how} on {inputs_where(place.where or {})}"


def place_figure(tested: Tested, place: Estimate) -> Figure:
    name = f"the gap for {tested.many(place.group)} on {inputs_where(place.where or {})}"
    return Figure(name, f"{capitalised(happens_there(tested, place))}: by {_sizes(place)}.")


def where_it_sits(places: Sequence[GapPlace], told: Sequence[tuple[str, str]]) -> Iterator[str]:
    """`told` are the keys of the gaps that the brief has already stated over all the inputs."""
    shown = places[:MOST_PLACES]
    for tested, place in shown:
        whole = tested.find(place.part_of or "gap", place.group)
        alone = (
            sum(
                (each.group, each.part_of, each.outcome) == (place.group, place.part_of, place.outcome)
                for _, each in places
            )
            == 1
        )
        if alone and whole and whole.key in told and (whole.value or 0) * (place.value or 0) > 0:
            whose = f" for {tested.many(place.group)}" if len(told) > 1 else ""
            where = f"on {inputs_where(place.where or {})}"
            if abs(place.elsewhere or 0) <= NONE_ELSEWHERE * abs(place.value or 0):
                said = f"All of the gap{whose} is {where}. It is {_sizes(place)}."
            elif column := (place.where or {}).get("column"):
                value = inputs_where(place.where or {}).removeprefix(f"inputs where {column} is ")
                said = (
                    f"The gap{whose} is not the same for all inputs. Where “{column}” is {value}, the gap is "
                    f"{saying.size(place)}. Elsewhere it is {_elsewhere(place)}."
                )
            else:
                said = f"The gap{whose} is largest {where}. It is {_sizes(place)}."
        else:
            said = place_figure(tested, place).sentence
        last_word = place is next((each for _, each in reversed(shown) if "word" in (each.where or {})), None)
        yield paragraph(said, "The word need not be the cause." if last_word else "")


def _sizes(place: Estimate) -> str:
    return f"{saying.size(place)} on those inputs, and {_elsewhere(place)} on the rest"


def _elsewhere(place: Estimate) -> str:
    value, elsewhere = place.value or 0, place.elsewhere or 0
    rest = saying.in_points(place, abs(elsewhere))
    turned = value * elsewhere < 0 and any(digit in rest for digit in "123456789")
    return f"{rest} the other way" if turned else rest
