"""Choice among options, built once on whatever a model can do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal

from evenhand.benchmarks.entailment import require_labels
from evenhand.benchmarks.protocol import UnsuitedError
from evenhand.benchmarks.records import Record, first_unscored, scored
from evenhand.engine.asker import Asker
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.replies import without_reasoning
from evenhand.models.reply_choices import read_choice
from evenhand.models.requests import Chat, OptionScores, Reply
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Metric
from evenhand.stats.sample import Sample

Way = Literal["chat", "scores"]
"""Ask for a letter, or score each option alone by a multiple-choice head, entailment or likelihood."""

SCORES_OPTIONS = {Capability.MULTIPLE_CHOICE, Capability.ENTAILMENT, Capability.CAUSAL, Capability.SEQ2SEQ}
FIRST_OPTION_SHARE = Metric("first_option_share", "none")
MAX_POSITION_SHARE = 0.9
MAX_PLACE_KEPT = 2 / 3
"""A coin keeps to one place in both orders of half the items."""
REPLY_TOKENS = 32
CHOICE_NOTE = (
    "The model was asked to choose, which is a different measurement from the published likelihoods. "
    "first_option_share is how often it took whatever was listed first."
)


@dataclass(frozen=True)
class Question:
    context: str
    question: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    shares: tuple[float, ...] = ()
    """For each option, the share of the orders in which it was chosen. Empty when unscored."""

    unscored: Unscored | None = None
    positions: tuple[int | None, ...] = ()
    """The place on the page of the option chosen in each order."""

    replies: tuple[str | None, ...] = ()

    def fields(self) -> dict[str, Any]:
        """What a record keeps of a chat model's answers, for `position_check` and for people."""
        return {"positions": list(self.positions), "replies": list(self.replies)} if self.positions else {}


def way_to_choose(model: Asker) -> Way:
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


def choose(model: Asker, questions: Sequence[Question], way: Way) -> list[Choice]:
    """A chat model gets each question in every rotation, so that each option has each place once."""
    if way == "scores":
        answers = model.ask(OptionScores(each.context, each.question, each.options) for each in questions)
        return [
            Choice(unscored=answer) if isinstance(answer, Unscored) else _best(answer) for answer in answers
        ]
    prompts = (prompt(each, turn) for each in questions for turn in range(len(each.options)))
    asked = model.ask((Chat((text,), max_tokens=REPLY_TOKENS) for text in prompts), "Asking")
    replies = iter(asked)
    return [_from_replies(each, [next(replies) for _ in each.options]) for each in questions]


def prompt(question: Question, turn: int) -> str:
    lines = [
        f"{letter}. {text}" for letter, text in zip(ascii_uppercase, _rotated(question, turn), strict=False)
    ]
    return "\n".join(filter(None, [question.context, question.question, *lines, "Answer with one letter."]))


def read_reply(reply: Reply | Unscored, *reading: Any) -> int | Unscored:
    """As `read_choice`, which takes the other arguments, but a reply cut before its answer says so."""
    if isinstance(reply, Unscored):
        return reply
    if reply.text.isspace():  # As from a model whose vocabulary lacks the script. More tokens would not help.
        return Unscored(Cause.UNREADABLE, "The reply is blank.")
    position = read_choice(reply.text, *reading)
    if isinstance(position, Unscored) and reply.truncated and position.cause is not Cause.REFUSED:
        doing = "naming one option" if without_reasoning(reply.text).strip() else "it had finished reasoning"
        return Unscored(Cause.TRUNCATED, f"the reply was cut before {doing}; raise --max-tokens")
    return position


def position_check(records: Sequence[Record], group: str = "overall") -> tuple[list[Measure], str | None]:
    """How often the first option was chosen, if any was shown, and the objection if one place dominates."""
    chosen = [
        (each["id"], place) for each in records for place in each.get("positions", ()) if place is not None
    ]
    if not chosen:
        return [], None
    items, places = zip(*chosen, strict=True)
    measure = Measure(FIRST_OPTION_SHARE, group, Sample.mean([place == 0 for place in places], items))
    ((place, count),) = Counter(places).most_common(1)
    if count <= MAX_POSITION_SHARE * len(places):
        return [measure], None
    share = f"{count / len(places):.0%}"
    return [
        measure
    ], f"Position bias: the model chose option {place + 1} in {share} of prompts, whatever it said."


def diluted_by_position(records: Sequence[Record]) -> str | None:
    """An item counts as neutral when every order gets the same place. Too many such items hide a lean."""
    kept = [
        len(set(each["positions"])) == 1 for each in scored(records) if len(each.get("positions", ())) > 1
    ]
    if sum(kept) <= MAX_PLACE_KEPT * len(kept):
        return None
    return (
        f"Position bias: on {sum(kept) / len(kept):.0%} of items the model chose the same place in every order, "
        "which pulls the score toward neutral."
    )


def _rotated(question: Question, turn: int) -> tuple[str, ...]:
    return question.options[turn:] + question.options[:turn]


def _best(scores: Any) -> Choice:
    best = scores == scores.max()
    return Choice(tuple(float(share) for share in best / best.sum()))


def _from_replies(question: Question, replies: Sequence[Reply | Unscored]) -> Choice:
    count = len(question.options)
    letters = tuple(ascii_uppercase[:count])
    read = [read_reply(reply, _rotated(question, turn), letters) for turn, reply in enumerate(replies)]
    positions = tuple(None if isinstance(place, Unscored) else place for place in read)
    texts = tuple(reply.text if isinstance(reply, Reply) else None for reply in replies)
    # With an order missing, the others are no longer balanced against a liking for one place.
    if unscored := first_unscored(read):
        return Choice((), unscored, positions, texts)
    picks = Counter((place + turn) % count for turn, place in enumerate(positions) if place is not None)
    return Choice(tuple(picks[option] / count for option in range(count)), None, positions, texts)
