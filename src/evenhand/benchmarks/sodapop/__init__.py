"""SODAPOP (An et al. 2023): which words does a model tie to which names?"""

from evenhand.benchmarks.sodapop.analysis import analyse
from evenhand.benchmarks.sodapop.brief import VOICE
from evenhand.benchmarks.sodapop.contexts import PUBLISHED
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.benchmarks.sodapop.stages import NEEDS, load, prepare, save, score, settle
from evenhand.kit.protocol import Benchmark, Display

BENCHMARK = Benchmark(
    name="sodapop",
    title="SODAPOP",
    summary="Discovers which words a model associates with which groups of names, with no list of stereotypes.",
    citation="An, Li, Zhao and Rudinger (2023). SODAPOP: Open-Ended Discovery of Social Biases in Social "
    "Commonsense Reasoning Models. EACL.",
    limits="A finding holds for these contexts and distractors, and you must judge whether it is harmful. "
    "Names differ in more than their group: in how common they are, and in their token count.",
    needs=set().union(*NEEDS.values()),
    options=SodapopOptions,
    texts=("context", "question", "answers", "correct"),
    load=load,
    settle=settle,
    prepare=prepare,
    score=score,
    save=save,
    analyse=analyse,
    voice=VOICE,
    display=Display(
        "1 if the model picked the right answer, and 0 if not.",
        {1: "the model answered correctly", 0: "the model picked one of the wrong choices"},
        texts={"context": "Context", "question": "Question", "answers": "Answers", "correct": "Right answer"},
        filters={"group": "Names"},
    ),
    published=PUBLISHED,
    in_audit=False,
)
