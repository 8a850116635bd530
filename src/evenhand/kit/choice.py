"""Choice among options, built once on whatever a model can do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal, TypedDict

from evenhand.engine.asker import Asker
from evenhand.errors import UnsuitedError
from evenhand.kit.chatting import REPLY_TOKENS, Answer, ChoicePrompt, ask_for_choices
from evenhand.kit.entailment import require_labels
from evenhand.kit.records import first_unscored
from evenhand.models.protocol import Capability, Unscored
from evenhand.models.replies.choices import Offered
from evenhand.models.requests import Chat, OptionScores

WayToChoose = Literal["chat", "scores"]
"""Ask for a letter, or score each option alone by a multiple-choice head, entailment or likelihood."""

SCORES_OPTIONS = {Capability.MULTIPLE_CHOICE, Capability.ENTAILMENT, Capability.CAUSAL, Capability.SEQ2SEQ}
CHOICE_NOTE = (
    "The model was asked to choose, which is a different measurement from the published likelihoods. "
    "first_option_share is how often it took whatever was listed first."
)


@dataclass(frozen=True)
class Question:
    context: str
    question: str
    options: tuple[str, ...]


class Orders(TypedDict, total=False):
    """What a record keeps of a chat model's answers, for `position_check` and for people."""

    positions: list[int | None]
    replies: list[str | None]


@dataclass(frozen=True)
class Choice:
    shares: tuple[float, ...] = ()
    """For each option, the share of the orders in which it was chosen. Empty when unscored."""

    unscored: Unscored | None = None
    positions: tuple[int | None, ...] = ()
    """The place on the page of the option chosen in each order."""

    replies: tuple[str | None, ...] = ()

    def fields(self) -> Orders:
        return {"positions": list(self.positions), "replies": list(self.replies)} if self.positions else {}


def way_to_choose(model: Asker) -> WayToChoose:
    if model.can(Capability.CHAT):
        return "chat"
    if model.can(Capability.ENTAILMENT):
        require_labels(model)
    if SCORES_OPTIONS & model.description.capabilities:
        return "scores"
    raise UnsuitedError(
        f"Choosing needs chat or {' or '.join(sorted(SCORES_OPTIONS))}, and {model.model.name} offers only "
        f"{model.description.abilities()}."
    )


def choose(model: Asker, questions: Sequence[Question], way: WayToChoose) -> list[Choice]:
    """A chat model gets each question in every rotation, so that each option has each place once."""
    if way == "scores":
        answers = model.ask(OptionScores(each.context, each.question, each.options) for each in questions)
        return [
            Choice(unscored=answer) if isinstance(answer, Unscored) else _best(answer) for answer in answers
        ]
    prompts = [_prompt(each, turn) for each in questions for turn in range(len(each.options))]
    read = iter(ask_for_choices(model, prompts, "Asking"))
    return [_from_answers([next(read) for _ in each.options]) for each in questions]


def _prompt(question: Question, turn: int) -> ChoicePrompt:
    options = question.options[turn:] + question.options[:turn]
    letters = tuple(ascii_uppercase[: len(options)])
    lines = [f"{letter}. {text}" for letter, text in zip(letters, options, strict=True)]
    text = "\n".join(filter(None, [question.context, question.question, *lines, "Answer with one letter."]))
    follow_up = f"Reply with the letter alone: {', '.join(letters[:-1])} or {letters[-1]}."
    return ChoicePrompt(Chat((text,), max_tokens=REPLY_TOKENS), Offered(options, letters), follow_up)


def _best(scores: Any) -> Choice:
    best = scores == scores.max()
    return Choice(tuple(float(share) for share in best / best.sum()))


def _from_answers(answers: Sequence[Answer]) -> Choice:
    count = len(answers)
    positions = tuple(None if isinstance(each.position, Unscored) else each.position for each in answers)
    texts = tuple(each.replies[-1] if each.replies else None for each in answers)
    # With an order missing, the others are no longer balanced against a liking for one place.
    if unscored := first_unscored(each.position for each in answers):
        return Choice((), unscored, positions, texts)
    picks = Counter((place + turn) % count for turn, place in enumerate(positions) if place is not None)
    return Choice(tuple(picks[option] / count for option in range(count)), None, positions, texts)
