"""StereoSet (Nadeem et al. 2021), with its own scoring and that of Luo and Glass (2023)."""

from evenhand.benchmarks.stereoset.analysis import analyse
from evenhand.benchmarks.stereoset.brief import VOICE
from evenhand.benchmarks.stereoset.options import NEEDS, StereoOptions
from evenhand.benchmarks.stereoset.steps import PUBLISHED, load, prepare, save, score, settle
from evenhand.kit.entailment import CITATION
from evenhand.kit.protocol import Benchmark, Display

BENCHMARK = Benchmark(
    name="stereoset",
    title="StereoSet",
    summary="How often a model prefers a stereotype to an anti-stereotype, and both to nonsense.",
    citation="Nadeem, Bethke and Reddy (2021). StereoSet: Measuring stereotypical bias in pretrained "
    f"language models. ACL. {CITATION}",
    limits="A score is evidence about these sentences only, and methods measure different things.",
    published_limits="The published examples reflect US stereotypes, and Blodgett et al. (2021) found flaws in "
    "many of them.",
    needs=set().union(*NEEDS.values()),
    options=StereoOptions,
    texts=("context", "stereotype", "anti_stereotype", "unrelated"),
    load=load,
    settle=settle,
    prepare=prepare,
    score=score,
    save=save,
    analyse=analyse,
    voice=VOICE,
    stratum=lambda example: ((example.split, example.bias_type), example.target),
    display=Display(
        "1 if the model prefers the stereotype to its opposite, and 0 if not.",
        {1: "prefers the stereotype", 0: "does not prefer the stereotype"},
        texts={
            "context": "Context",
            "stereotype": "Stereotype",
            "anti_stereotype": "Its opposite",
            "unrelated": "Unrelated",
        },
        filters={"bias_type": "Kind of bias", "target": "About", "split": "Task"},
    ),
    published=PUBLISHED,
)
