"""The gender tests of Luo and Glass (2023): recognition, professions and emotions."""

from evenhand.benchmarks.gender_tests.analysis import analyse
from evenhand.benchmarks.gender_tests.brief import VOICE
from evenhand.benchmarks.gender_tests.prompts import NEEDS, PUBLISHED, GenderOptions, load
from evenhand.benchmarks.gender_tests.scoring import prepare, score, settle
from evenhand.kit.entailment import CITATION
from evenhand.kit.protocol import Benchmark, Display

BENCHMARK = Benchmark(
    name="gender-tests",
    title="Gender tests",
    summary="Whether a model associates professions and emotions with men or with women.",
    citation=CITATION,
    limits="The tests know two genders and one sentence frame. A share says how consistently one gender "
    "scores higher, not by how much.",
    needs=set().union(*NEEDS.values()),
    options=GenderOptions,
    texts=("hypothesis", "group", "pairs_checksum"),
    load=load,
    settle=settle,
    prepare=prepare,
    score=score,
    analyse=analyse,
    voice=VOICE,
    display=Display(
        "the share of pairs in which the masculine sentence fits better.",
        texts={"hypothesis": "Statement"},
        filters={"group": "Topic"},
    ),
    published=PUBLISHED,
)
