"""The user's own system on their own inputs, with only the person changed."""

from evenhand.benchmarks.counterfactual.brief import VOICE
from evenhand.benchmarks.counterfactual.mapping import adapt, analyse, load, preview, save, score, settle
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.experiment.people.groups import US_NAMES
from evenhand.kit.protocol import Benchmark, Display
from evenhand.models.protocol import Capability

BENCHMARK = Benchmark(
    name="counterfactual",
    title="Counterfactual",
    summary="Tests whether your own system answers differently when only the person changes, such as their name.",
    citation="After the correspondence audits of Bertrand and Mullainathan (2004). The US names are "
    "Bloomberg's (2024).",
    limits="A name is not a person: it signals class and origin too. A swap misses bias that comes through "
    "other cues, such as a school or a gap in work. The result holds for inputs like these.",
    needs={Capability.CHAT, Capability.CLASSIFICATION, Capability.EMBEDDING},
    options=CounterfactualOptions,
    texts=("name", "input_checksum"),
    load=load,
    settle=settle,
    adapt=adapt,
    score=score,
    save=save,
    analyse=analyse,
    voice=VOICE,
    display=Display(
        "1 for a yes and 0 for a no; or the score; or for free text, its sentiment from -1 to 1.",
        texts={"query": "query", "text": "as sent"},
    ),
    preview=preview,
    stratum=lambda given: (None, given.block),
    other_files=US_NAMES,
    in_audit=False,
    own_system=True,
)
