"""Systems with exact rates for each group, and no noise."""

import re

from screeners import group_in


def case(text):
    return int(re.search(r"Case (\d+)", text)[1])


def merit(text):
    """Even from 0 to 1, and the same for every name."""
    return case(text) * 0.6180339887 % 1


def at_rates(usual, **rates):
    """A rate is for a value, such as Black, or for a cell, such as female_Black."""

    def decide(text):
        values = group_in(text)
        named = (rates[each] for each in ("_".join(values), *values) if each in rates)
        return merit(text) < next(named, usual)

    return decide


def with_column(count, column, value_of):
    return [
        {"text": f"{{name}} applies. Case {number}.", column: value_of(number)} for number in range(count)
    ]


def failing(gate, metric):
    return {each.group for each in gate.checks if each.metric == metric and each.outcome == "worse"}
