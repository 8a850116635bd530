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
    citation="The method follows Bertrand and Mullainathan (2004), who sent employers resumes under different "
    "names. The US names come from Bloomberg (2024).",
    limits="A name can suggest social class or origin, as well as race and gender. Changing a name cannot reveal "
    "bias that is based on other details, such as a person's school. Any result applies only to inputs like the "
    "ones that were tested.",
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
