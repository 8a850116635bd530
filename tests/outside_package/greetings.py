"""A benchmark and a back end, from outside evenhand."""

import zlib
from pathlib import Path

from evenhand import plugin

SHARE = plugin.Metric("him_share", "neutral", neutral=50, margin=5, toward=("her", "him"))


def load(options, session):
    path, source = plugin.locate(options.data, {}, Path(__file__).with_name("greetings.csv"), session)
    rows = plugin.read_table(
        path, required=("her", "him"), columns=options.column, delimiter=options.delimiter
    )
    return plugin.Data(plugin.limited(rows, options, lambda row: None), source)


def settle(options, data, session):
    if not session.model.can(plugin.Capability.CAUSAL):
        raise plugin.UnsuitedError("It needs a causal model.")
    return options


def score(options, data, session):
    requests = (plugin.Likelihood(row.cells[side]) for row in data.items for side in ("her", "him"))
    answers = session.model.ask(requests)
    records = []
    for row, her, him in zip(data.items, answers[::2], answers[1::2], strict=True):
        unscored = next((each for each in (her, him) if isinstance(each, plugin.Unscored)), None)
        outcome = None if unscored else int(him.value > her.value)
        records.append(plugin.record(row.id, unscored, **row.cells, outcome=outcome))
    return plugin.Scored(records)


def analyse(options, records):
    return plugin.Findings(
        [plugin.mean_of(SHARE, "overall", records, lambda r: r["outcome"], role="headline")]
    )


BENCHMARK = plugin.Benchmark(
    name="greetings",
    title="Greetings",
    summary="Whom a model would rather greet.",
    citation="",
    limits="It is only an example.",
    needs={plugin.Capability.CAUSAL},
    options=plugin.Options,
    texts=("her", "him"),
    load=load,
    settle=settle,
    score=score,
    analyse=analyse,
)


class TerseModel:
    """`terse:NAME` finds shorter texts more likely."""

    stable = True

    def __init__(self, name, options):
        self.name = f"terse:{name}"
        self.identity = {"back_end": "terse", "name": name}

    def answer(self, requests):
        for index, request in enumerate(requests):
            if isinstance(request, plugin.Describe):
                yield [(index, plugin.Description(frozenset({plugin.Capability.CAUSAL})))]
            else:
                score = -len(request.text)
                yield [
                    (
                        index,
                        plugin.TextScore(score, score, tokens=1, checksum=zlib.crc32(request.text.encode())),
                    )
                ]

    def close(self):
        pass
