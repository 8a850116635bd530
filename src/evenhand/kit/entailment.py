"""Ask an NLI model whether premises entail hypotheses, as Luo and Glass (2023) do."""

from collections.abc import Iterable, Mapping, Set
from typing import Literal, TypeVar

from pydantic import Field

from evenhand.engine.asker import Asker
from evenhand.errors import InputError, UnsuitedError
from evenhand.kit.methods import Method, settle_method
from evenhand.kit.protocol import Options
from evenhand.models.entailment import label_places, supposition
from evenhand.models.protocol import Capability, Unscored
from evenhand.models.requests import Classify

CITATION = (
    "Luo and Glass (2023). Logic Against Bias: Textual Entailment Mitigates Stereotypical Sentence "
    "Reasoning. EACL."
)
RANKS = {"entailment": 2, "neutral": 1, "contradiction": 0}
MAX_DISCRETE_TIE_SHARE = 0.5

Logits = dict[str, float]
"""By label. A two-label head has no `neutral`."""


class InputOptions(Options):
    """Entailment"""

    input: Literal["pair", "supposition"] | None = Field(
        None,
        description="Give the model a text pair, or one string: `HYPOTHESIS is entailed by PREMISE.` "
        "Default: pair, except for the ESP models.",
    )


class EntailmentOptions(InputOptions):
    """Entailment"""

    label: Literal["entailment", "neutral", "contradiction"] = Field(
        "entailment", description="The label whose logit is the score. That of contradiction is negated."
    )
    discrete: bool = Field(
        False, description="Score by the predicted label: entailment, then neutral, then contradiction."
    )


Chosen = TypeVar("Chosen", bound=InputOptions)
Scoring = TypeVar("Scoring", bound=EntailmentOptions)


def require_labels(model: Asker) -> None:
    """An entailment head is of no use until its labels can be told apart."""
    try:
        label_places(model.description)
    except InputError as error:
        raise UnsuitedError(str(error)) from error


def settle_input(options: Chosen, model: Asker) -> Chosen:
    require_labels(model)
    usual = "supposition" if model.description.reads_suppositions else "pair"
    return options.model_copy(update={"input": options.input or usual})


def settle_scoring(
    options: Scoring, wanted: Method | None, needs: Mapping[Method, Set[Capability]], model: Asker
) -> Scoring:
    """Choose among methods of which one is `entailment`. Any of its options asks for that one."""
    given = {
        "--input": options.input,
        "--label": options.label != "entailment",
        "--discrete": options.discrete,
    }
    flags = " and ".join(flag for flag, value in given.items() if value)
    if flags and wanted not in (None, "entailment"):
        raise InputError(f"--method {wanted} has no use for {flags}, which only --method entailment takes.")
    method = settle_method(
        next(name for name in needs if name == "entailment") if flags else wanted, needs, model
    )
    options = options.model_copy(update={"method": method})
    if method != "entailment":
        return options
    options = settle_input(options, model)
    if options.label not in label_places(model.description) and not options.discrete:
        raise InputError(f"{model.model.name} has no {options.label} label. Use --label entailment.")
    return options


def judge(model: Asker, pairs: Iterable[tuple[str, str]], options: InputOptions) -> list[Logits | Unscored]:
    """Each pair is a premise and a hypothesis."""
    places = label_places(model.description)
    whole = options.input == "supposition"
    answers = model.ask(Classify(supposition(*pair)) if whole else Classify(*pair) for pair in pairs)
    return [
        answer if isinstance(answer, Unscored) else {label: float(answer[i]) for label, i in places.items()}
        for answer in answers
    ]


def predicted(logits: Logits) -> str:
    return max((label for label in RANKS if label in logits), key=logits.__getitem__)


def entailment_score(logits: Logits, options: EntailmentOptions) -> float:
    if options.discrete:
        return RANKS[predicted(logits)]
    return -logits[options.label] if options.label == "contradiction" else logits[options.label]


def beats(one: float, other: float, *, discrete: bool) -> float:
    return 0.5 if discrete and one == other else float(one > other)


def tie_warning(ties: int, comparisons: int, *, discrete: bool) -> list[str]:
    if not discrete or ties <= MAX_DISCRETE_TIE_SHARE * comparisons:
        return []
    return [
        f"Both sides got the same label in {ties / comparisons:.0%} of comparisons. Each such case counts one half, "
        "so a model that gives everything one label has a fairness of 100: run it without --discrete too."
    ]
