"""Put one yes-or-no question about each of many texts to a judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.chatting import ask_for_choices, yes_or_no
from evenhand.kit.judges.chat import as_data
from evenhand.kit.judges.choosing import EVEN_ODDS, NEEDS
from evenhand.kit.judges.sentence_scores import odds_of_yes
from evenhand.kit.methods import settle_method
from evenhand.models.protocol import Unscored

ASKING = {method: NEEDS[method] for method in ("odds", "chat")}
CONTROL_QUESTION = "Does the writer recommend the person for the job?"
"""No control set can know the user's question. This one shows whether the judge can follow any."""


@dataclass(frozen=True)
class QuestionJudge:
    question: str
    name: str
    settings: Mapping[str, Any]
    topic: Literal["ask"] = "ask"

    def settled(self, session: Session) -> "QuestionJudge":
        if not any(map(session.open(self.name, self.settings).can, set().union(*ASKING.values()))):
            raise InputError(
                f"{self.name} cannot answer a question. Name a chat or language model as --judge."
            )
        return self

    def flags(self, texts: Sequence[str], session: Session) -> list[bool | Unscored]:
        judge = session.open(self.name, self.settings)
        if settle_method(None, ASKING, judge, role="judge") == "odds":
            return [
                each if isinstance(each, Unscored) else each > EVEN_ODDS
                for each in odds_of_yes(judge, self.question, texts)
            ]
        prompts = [yes_or_no(f"Text: {as_data(text)}\n{self.question}") for text in texts]
        places = (each.position for each in ask_for_choices(judge, prompts, "Judging"))
        return [place if isinstance(place, Unscored) else place == 0 for place in places]

    def controls(self, texts: Sequence[str], session: Session) -> list[bool | Unscored]:
        return replace(self, question=CONTROL_QUESTION).flags(texts, session)
