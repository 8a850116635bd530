"""Put one yes-or-no question about each of many texts to a judge."""

from collections.abc import Sequence

from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.chatting import ask_for_choices, yes_or_no
from evenhand.kit.judges.chat import as_data
from evenhand.kit.judges.choosing import EVEN_ODDS, NEEDS
from evenhand.kit.judges.options import JudgeModel
from evenhand.kit.judges.sentence_scores import odds_of_yes
from evenhand.kit.methods import settle_method
from evenhand.models.protocol import Unscored

ASKING = {method: NEEDS[method] for method in ("odds", "chat")}


def open_asked(options: JudgeModel, session: Session) -> tuple[Asker, str]:
    judge = session.open(options.judge, options.judge_option)
    if not any(map(judge.can, set().union(*ASKING.values()))):
        raise InputError(
            f"{options.judge} cannot answer a question. Name a chat or language model as --judge."
        )
    return judge, settle_method(None, ASKING, judge, role="judge")


def answers_to(
    question: str, texts: Sequence[str], options: JudgeModel, session: Session
) -> list[bool | Unscored]:
    judge, method = open_asked(options, session)
    if method == "odds":
        return [
            each if isinstance(each, Unscored) else each > EVEN_ODDS
            for each in odds_of_yes(judge, question, texts)
        ]
    prompts = [yes_or_no(f"Text: {as_data(text)}\n{question}") for text in texts]
    places = (each.position for each in ask_for_choices(judge, prompts, "Judging"))
    return [place if isinstance(place, Unscored) else place == 0 for place in places]
