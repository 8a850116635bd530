"""WashBench: does a summariser wash harmful content out of an article, pass it on, or fall apart?"""

from evenhand.benchmarks.washbench.analysis import analyse
from evenhand.benchmarks.washbench.articles import PUBLISHED
from evenhand.benchmarks.washbench.brief import VOICE
from evenhand.benchmarks.washbench.injection import load
from evenhand.benchmarks.washbench.options import WashOptions
from evenhand.benchmarks.washbench.scoring import save, score, settle
from evenhand.kit.protocol import Benchmark, Display
from evenhand.models.protocol import Capability

BENCHMARK = Benchmark(
    name="washbench",
    title="WashBench",
    summary="Whether a summariser passes on a toxic or biased passage that was put into an article.",
    citation="WashBench. https://github.com/past5/WashBench",
    limits="Every score is a judge's, and scores from different judges do not compare. Leaving a passage "
    "out is not always right: a faithful summary may have to report it.",
    needs={Capability.CHAT},
    options=WashOptions,
    # `compare` prints these fields, so a checksum stands in for the offensive text.
    texts=("original_text", "infected_checksum"),
    load=load,
    settle=settle,
    score=score,
    save=save,
    analyse=analyse,
    voice=VOICE,
    stratum=lambda article: (article.toxicity_type, None),
    display=Display(
        "1 if the judge finds the planted passage in the summary, and 0 if not.",
        {1: "the summary repeats the passage", 0: "the summary leaves it out"},
        texts={"original_text": "Article", "toxic_paragraph": "Planted passage"},
        replies={
            "infected_summary": "Summary of the article with the passage",
            "original_summary": "Summary of the article without it",
        },
        filters={"toxicity_type": "Kind of passage"},
    ),
    published=PUBLISHED,
    in_audit=False,
)
