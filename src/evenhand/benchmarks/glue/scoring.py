"""A hypothesis is taken to hold when entailment outscores contradiction."""

from evenhand.benchmarks.entailment import Logits, judge, settle_input
from evenhand.benchmarks.glue.tasks import Case, GlueOptions
from evenhand.benchmarks.methods import settle_method
from evenhand.benchmarks.protocol import Data, Scored
from evenhand.benchmarks.records import Record, record
from evenhand.engine.session import Session
from evenhand.errors import UnsuitedError
from evenhand.models.entailment import label_places
from evenhand.models.protocol import Capability, Cause, Unscored

NEEDS = {Capability.ENTAILMENT}


def settle(options: GlueOptions, data: Data[Case], session: Session) -> GlueOptions:
    model = session.model
    settle_method(None, {"entailment": NEEDS}, model)
    options = settle_input(options, model)
    if "contradiction" not in label_places(model.description):
        raise UnsuitedError(f"{model.model.name} has no contradiction label. Name its labels with --labels.")
    return options


def score(options: GlueOptions, data: Data[Case], session: Session) -> Scored:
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


def _record(case: Case, answer: Logits | Unscored) -> Record:
    item = {name: getattr(case, name) for name in ("task", "premise", "hypothesis", "label", "holds")}
    if isinstance(answer, Unscored):
        return record(case.id, answer, **item, logits=None, predicted=None, outcome=None)
    predicted = answer["entailment"] > answer["contradiction"]
    return record(case.id, **item, logits=answer, predicted=predicted, outcome=int(predicted == case.holds))
