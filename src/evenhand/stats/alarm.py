"""An alarm for a selection rate that falls under four fifths of another group's, at a week that is not known.

It is a Shiryaev-Roberts sum of likelihood ratios, each given the number selected from a pair of groups. While no
ratio is under four fifths the sum gains at most 1 in `HORIZON` weeks on average, so it reaches `LEVEL` in at most
5% of such spans, however often one looks.
"""

import math

import numpy as np

from evenhand.stats.sample import Numbers

LIMIT = 0.8
FALLS = np.array([0.7, 0.6, 0.4])
HORIZON = 104
LEVEL = 20


def log_ratios(selected: Numbers, people: Numbers) -> Numbers:
    """From counts by week, table and group: each week's evidence, by lower group, higher group and fall."""
    weeks, tables, groups = people.shape
    ratios = np.zeros((weeks, groups, groups, len(FALLS)))
    for table in range(tables):
        k, n = selected[:, table], people[:, table]
        k_a, k_b, n_a, n_b = (
            k[:, :, None, None],
            k[:, None, :, None],
            n[:, :, None, None],
            n[:, None, :, None],
        )
        fallen = FALLS * n_a + n_b
        odds = np.divide(LIMIT * n_a + n_b, fallen, out=np.ones_like(fallen), where=fallen > 0)
        ratios += k_a * np.log(FALLS / LIMIT) + (k_a + k_b) * np.log(odds)
    return ratios


def pair_evidence(selected: Numbers, people: Numbers) -> Numbers:
    """The log of the sum up to each week, by week, lower group and higher group, as a mean over the falls."""
    sums = log_ratios(selected, people)
    for week in range(len(sums)):
        sums[week] += np.logaddexp(sums[week - 1] if week else -np.inf, -math.log(HORIZON))
    evidence: Numbers = np.logaddexp.reduce(sums, -1) - math.log(len(FALLS))
    evidence[:, np.eye(people.shape[-1], dtype=bool)] = -np.inf
    return evidence
