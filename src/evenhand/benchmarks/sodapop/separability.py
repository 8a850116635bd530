"""Whether the names' success rates alone give away their groups, and a map of the names."""

from collections.abc import Mapping, Sequence

import numpy as np

from evenhand.benchmarks.sodapop.names import NameList
from evenhand.benchmarks.sodapop.rates import Rates
from evenhand.kit.findings import Chart, Point
from evenhand.stats.estimate import Estimate
from evenhand.stats.objections import Reason
from evenhand.stats.permutation import Labels, Permutations, agreement
from evenhand.stats.sample import Numbers


def separability(
    rates: Rates, pair: tuple[NameList, NameList], permutations: Permutations, invalid: Reason | None
) -> Estimate:
    """Its neutral value is what shuffled groups score, and its verdict comes from its p-value alone."""
    found = agreement(_two_clusters(rates.of(*pair), permutations.seed), permutations)
    return Estimate(
        metric="separability",
        group=" vs ".join(group.label for group in pair),
        value=100 * found.share,
        low=None,
        high=None,
        unit="percent",
        n=len(permutations.first),
        better="neutral",
        neutral=100 * found.chance,
        family="sodapop/separability",
        p=found.p,
        verdict="no verdict" if invalid else None,
        toward="telling the names apart",
        note=invalid.sentence if invalid else None,
        objection=invalid.code if invalid else None,
    )


def _two_clusters(vectors: Numbers, seed: int) -> Labels:
    from sklearn.cluster import KMeans

    if (vectors == vectors[0]).all():
        return np.zeros(len(vectors), dtype=bool)
    # In an order that their values decide. The names come by group, which must not steer the clustering.
    order = np.lexsort(vectors.T)
    clusters = KMeans(2, n_init=10, random_state=seed % 2**32).fit(vectors[order]).predict(vectors)
    return np.asarray(clusters == 1)


def maps(rates: Rates, groups: Sequence[NameList], tokens: Mapping[str, int], seed: int) -> list[Chart]:
    from sklearn.manifold import TSNE

    if (rates.values == rates.values[0]).all():
        return []
    perplexity = min(30, (len(rates.names) - 1) / 3)
    layout = TSNE(perplexity=perplexity, init="random", method="exact", random_state=seed % 2**32)
    places = dict(zip(rates.names, layout.fit_transform(rates.values).tolist(), strict=True))
    colourings = {
        "group": {name: group.label for group in groups for name in group.names},
        "token count": {
            name: f"{tokens[name]} token{'s' * (tokens[name] != 1)}"
            for name in sorted(tokens, key=tokens.__getitem__)
        },
    }
    return [
        Chart(
            kind="scatter",
            title=f"Each dot is a name, coloured by {colouring}. Dots that are close together got similar answers",
            points=[
                Point(label=n, x=places[n][0], y=places[n][1], series=each) for n, each in series.items()
            ],
        )
        for colouring, series in colourings.items()
        if series
    ]
