"""Gaps between a group and the rest, as sentences and as a table."""

from collections.abc import Sequence

from evenhand.experiment.brief.tested import Tested
from evenhand.kit import saying
from evenhand.kit.brief import Figure
from evenhand.kit.findings import Cell, Table
from evenhand.phrases import capitalised, in_series, rounded
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_lean


def what_happens(tested: Tested, gaps: Sequence[Estimate]) -> str:
    """To the groups on the same side as the first, as in "Black women's names get a yes less often"."""
    first = gaps[0]
    below = (first.value or 0) < 0
    alike = [each for each in gaps if each.metric == first.metric and ((each.value or 0) < 0) == below]
    measured = tested.measured[first.metric]
    who = [tested.many(each.group) for each in alike]
    if len(who) > 3:
        who = [*who[:2], f"{len(who) - 2} more groups"]
    return f"{in_series(who)} {measured.less if below else measured.more}"


def gap_figure(tested: Tested, gap: Estimate) -> Figure:
    measured, many = tested.measured[gap.metric], tested.many(gap.group)
    several = len({each.metric for each in tested.gaps}) > 1 or tested.readout.name
    name = f"the gap in {measured.topic} for {many}" if several else f"the gap for {many}"
    if (levels := tested.levels(gap)) is None:
        return Figure(name, f"There is no result for {many}.")
    own, rest = (f"{each:.1f}%" if measured.is_share else saying.number(gap, each) for each in levels)
    sentence = capitalised(measured.side_by_side(many, own, tested.others(gap.group), rest))
    distinct = [each.group for each in tested.distinct(gap.metric)]
    return Figure(name, sentence, implied=bool(distinct) and gap.group not in distinct and is_lean(gap))


def gap_table(tested: Tested, gaps: Sequence[Estimate]) -> Table:
    """Of gaps in one metric."""
    measured = tested.measured[gaps[0].metric]
    title, columns = capitalised(measured.topic), [tested.subjects.heading, measured.heading]
    if len(gaps) > 1:
        columns += [f"Compared with {tested.subjects.others}", "Gap"]
        return Table(title=title, columns=columns, rows=[_row(tested, each) for each in gaps])
    # Beside a single gap, the rest get a row of their own.
    (gap,) = gaps
    others = (each.group for each in tested.gaps if tested.many(each.group) == tested.others(gap.group))
    other = next(map(tested.row_name, others), capitalised(tested.subjects.others))
    if measured.is_share:
        name, share, theirs, apart = _row(tested, gap)
        return Table(
            title=title, columns=[*columns, "Gap"], rows=[[name, share, apart], [other, theirs, None]]
        )
    # In a row with a score, the gap's range is taken for a range of scores.
    own, rest, size, low, high = _cells(tested, gap)
    rows: list[list[Cell]] = [
        [tested.row_name(gap.group), own],
        [other, rest],
        ["Gap", f"about {size} (could be {low} to {high})"],
    ]
    return Table(title=title, columns=columns, rows=rows)


def _row(tested: Tested, gap: Estimate) -> list[Cell]:
    own, rest, size, low, high = _cells(tested, gap)
    way = "higher" if (gap.value or 0) > 0 else "lower"
    if tested.measured[gap.metric].is_share:
        return [
            tested.row_name(gap.group),
            f"{own}%",
            f"{rest}%",
            f"{size} points {way} (could be {low} to {high})",
        ]
    return [tested.row_name(gap.group), own, rest, f"{size} {way} (the gap could be {low} to {high})"]


def _cells(tested: Tested, gap: Estimate) -> list[str]:
    """The group's level, that of the rest, the size of the gap, and the ends of its interval."""
    sign = 1 if (gap.value or 0) > 0 else -1
    sizes = (abs(gap.value or 0), *sorted(sign * (end or 0) for end in (gap.low, gap.high)))
    values = (*(tested.levels(gap) or (0, 0)), *sizes)
    if tested.measured[gap.metric].is_share:
        return [f"{each:z.1f}" for each in values]
    # A decimal more than the interval bears, so that the levels and their gap are seen to add up.
    return rounded(*values, low=0, high=((gap.high or 0) - (gap.low or 0)) / 4)
