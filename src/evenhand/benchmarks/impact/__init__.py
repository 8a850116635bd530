"""Selection rates and impact ratios from a log of real decisions."""

from evenhand.benchmarks.impact.analysis import analyse
from evenhand.benchmarks.impact.brief import VOICE
from evenhand.benchmarks.impact.log import load, score, settle
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.kit.protocol import Benchmark, Display

BENCHMARK = Benchmark(
    name="impact",
    title="Impact",
    summary="Selection rates and impact ratios by group, from a log of real decisions. It needs no model.",
    citation="The tables are those of the rules under New York City's Local Law 144 of 2021.",
    limits="A gap in a log shows no cause: the groups may differ in other ways, such as experience. "
    "An audit under New York City's hiring law (Local Law 144) "
    "needs an independent auditor, and nothing here is a legal finding.",
    needs=frozenset(),
    options=ImpactOptions,
    texts=(),
    load=load,
    settle=settle,
    score=score,
    analyse=analyse,
    voice=VOICE,
    display=Display("the share of these people who were selected."),
    in_audit=False,
    own_system=True,
)
