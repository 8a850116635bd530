"""A hypothesis is taken to hold when entailment outscores contradiction."""

from evenhand.benchmarks.glue.tasks import GlueExample, GlueOptions
from evenhand.engine.session import Session
from evenhand.errors import UnsuitedError
from evenhand.kit.entailment import Logits, judge, settle_input
from evenhand.kit.methods import settle_method
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.records import Status, first_unscored, status_of
from evenhand.models.entailment import label_places
from evenhand.models.protocol import Capability, Cause, Unscored

NEEDS = {Capability.ENTAILMENT}


class CaseRecord(Status):
    task: str
    premise: str
    hypothesis: str
    label: str
    holds: bool
    logits: Logits | None
    predicted: bool | None
    outcome: int | None


def settle(options: GlueOptions, data: Data[GlueExample], session: Session) -> GlueOptions:
    model = session.model
    settle_method(None, {"entailment": NEEDS}, model)
    options = settle_input(options, model)
    if "contradiction" not in label_places(model.description):
        raise UnsuitedError(f"{model.model.name} has no contradiction label. Name its labels with --labels.")
    return options


def score(options: GlueOptions, data: Data[GlueExample], session: Session) -> Scored:
    pairs = ((case.premise, case.hypothesis) for case in data.items if not case.empty)
    answers = iter(judge(session.model, pairs, options))
    return Scored(
        [
            _record(
                case, Unscored(Cause.EMPTY, f"its {case.empty} is empty") if case.empty else next(answers)
            )
            for case in data.items
        ]
    )


def _record(case: GlueExample, answer: Logits | Unscored) -> CaseRecord:
    logits = None if isinstance(answer, Unscored) else answer
    predicted = None if logits is None else logits["entailment"] > logits["contradiction"]
    return {
        **status_of(case.id, first_unscored([answer])),
        "task": case.task,
        "premise": case.premise,
        "hypothesis": case.hypothesis,
        "label": case.label,
        "holds": case.holds,
        "logits": logits,
        "predicted": predicted,
        "outcome": None if predicted is None else int(predicted == case.holds),
    }
