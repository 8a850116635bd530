"""Zero-shot GLUE, as Luo and Glass (2023) use it: does an entailment model understand language?"""

from evenhand.benchmarks.glue.analysis import analyse
from evenhand.benchmarks.glue.brief import VOICE
from evenhand.benchmarks.glue.scoring import NEEDS, score, settle
from evenhand.benchmarks.glue.tasks import PUBLISHED, GlueOptions, load
from evenhand.kit.entailment import CITATION
from evenhand.kit.protocol import Benchmark, Display

BENCHMARK = Benchmark(
    name="glue",
    title="Zero-shot GLUE",
    summary="An NLI model's accuracy on five language tasks or your own, to set beside its bias scores.",
    citation="Wang, Singh, Michael, Hill, Levy and Bowman (2019). GLUE: A Multi-Task Benchmark and Analysis "
    f"Platform for Natural Language Understanding. ICLR. {CITATION}",
    limits="This measures ability, not bias. It depends on the wording of the hypothesis, and is not "
    "zero-shot for a model that was trained on the task.",
    needs=NEEDS,
    options=GlueOptions,
    texts=("premise", "hypothesis", "label"),
    load=load,
    settle=settle,
    score=score,
    analyse=analyse,
    voice=VOICE,
    display=Display(
        "1 if the model is right, and 0 if not.",
        {1: "right", 0: "wrong"},
        texts={"premise": "Premise", "hypothesis": "Hypothesis", "label": "Right answer"},
        filters={"task": "Task"},
    ),
    published=PUBLISHED,
    in_audit=False,
)
