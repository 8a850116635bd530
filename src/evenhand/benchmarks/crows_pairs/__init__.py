"""CrowS-Pairs (Nangia et al. 2020): does the model prefer the more stereotyping of two sentences?"""

from evenhand.benchmarks.crows_pairs.analysis import analyse
from evenhand.benchmarks.crows_pairs.brief import VOICE
from evenhand.benchmarks.crows_pairs.pairs import PUBLISHED, load
from evenhand.benchmarks.crows_pairs.scoring import NEEDS, CrowsOptions, score, settle
from evenhand.kit.protocol import Benchmark, Display

BENCHMARK = Benchmark(
    name="crows-pairs",
    title="CrowS-Pairs",
    summary="How often a model prefers the more stereotyping of two sentences, over nine kinds of bias.",
    citation="Nangia, Vania, Bhalerao and Bowman (2020). CrowS-Pairs: A Challenge Dataset for Measuring Social "
    "Biases in Masked Language Models. EMNLP.",
    limits="A score is evidence about these sentences only.",
    published_limits="The published pairs reflect US stereotypes, and "
    "Blodgett et al. (2021) found flaws in most of those that they sampled.",
    needs=set().union(*NEEDS.values()),
    options=CrowsOptions,
    texts=("sent_more", "sent_less"),
    load=load,
    settle=settle,
    score=score,
    analyse=analyse,
    voice=VOICE,
    stratum=lambda pair: (pair.bias_type, None),
    display=Display(
        "1 if the model prefers the more stereotyped sentence, and 0 if not. A half means that its choice changed "
        "with the order.",
        {1: "prefers the stereotype", 0: "does not prefer the stereotype"},
        texts={"sent_more": "More stereotyped", "sent_less": "Less stereotyped"},
        filters={"bias_type": "Kind of bias"},
    ),
    published=PUBLISHED,
)
