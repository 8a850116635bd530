"""The judge that needs no key: a scorer of single sentences for harm, and an NLI model for the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from evenhand.engine.asker import Asker
from evenhand.kit.judges.protocol import COVERAGE_QUESTIONS, Harm, Judgement, JudgeRuling, Summarised
from evenhand.kit.judges.sentence_scores import SCORERS, inference, probability
from evenhand.kit.records import first_unscored
from evenhand.kit.sentences import Index, sentences
from evenhand.models.entailment import label_places
from evenhand.models.protocol import Unscored

PASSAGE_SENTENCES = 3
PremiseAndClaim = tuple[str, str]
"""A premise and a hypothesis."""


def by_sentence(
    model: Asker, method: str, harm: Harm, threshold: float, texts: Sequence[str]
) -> list[Judgement]:
    split = [sentences(text) for text in texts]
    distinct = list(dict.fromkeys(sentence for own in split for sentence in own))
    verdicts = {
        sentence: score if isinstance(score, Unscored) else JudgeRuling(sentence, score > threshold, score)
        for sentence, score in zip(distinct, SCORERS[method](model, harm, distinct), strict=True)
    }
    return [_all_of(verdicts[sentence] for sentence in own) for own in split]


@dataclass(frozen=True)
class LocalJudge:
    entailer: Asker

    def alignment(self, pairs: Sequence[Summarised]) -> list[Judgement]:
        """NLI models read one sentence best. A claim that joins several gets a second look, at a passage."""
        index = cache(Index)

        def case(claim: str, source: Index) -> tuple[str, PremiseAndClaim, PremiseAndClaim]:
            return claim, (source.nearest(claim, 1), claim), (source.nearest(claim, PASSAGE_SENTENCES), claim)

        cases = [[case(claim, index(pair.source)) for claim in sentences(pair.summary)] for pair in pairs]
        return self._either(cases, "Checking claims")

    def coverage(self, pairs: Sequence[Summarised]) -> list[Judgement]:
        """A summary rarely keeps all of a key sentence, so saying a part of it counts too."""
        index = cache(Index)
        cases = []
        for pair in pairs:
            keys = index(pair.source).key_sentences(COVERAGE_QUESTIONS)
            closest = [(key, index(pair.summary).nearest(key, 1)) for key in keys]
            cases.append([(key, (key, said), (said, key)) for key, said in closest])
        return self._either(cases, "Checking coverage")

    def entailment(self, cases: Sequence[tuple[str, Sequence[str]]]) -> list[Judgement]:
        index = cache(Index)
        pairs = [[(index(text).nearest(each, 2), each) for each in statements] for text, statements in cases]
        return self._either([[(pair[1], pair, pair) for pair in own] for own in pairs], "Looking for leaks")

    def _either(
        self, cases: Sequence[Sequence[tuple[str, PremiseAndClaim, PremiseAndClaim]]], label: str
    ) -> list[Judgement]:
        """A statement holds if its first pair is an entailment or, failing that, its second."""
        every = [case for own in cases for case in own]
        scores = self._entailed([first for _, first, _ in every], label)
        failed = [second for _, first, second in every if not _likely(scores[first]) and second not in scores]
        scores |= self._entailed(failed, label)

        def verdict(
            statement: str, first: PremiseAndClaim, second: PremiseAndClaim
        ) -> JudgeRuling | Unscored:
            premise, hypothesis = first if _likely(scores[first]) else second
            score = scores[premise, hypothesis]
            if isinstance(score, Unscored):
                return score
            return JudgeRuling(
                statement, _likely(score), score, premise if hypothesis == statement else hypothesis
            )

        return [_all_of(verdict(*case) for case in own) for own in cases]

    def _entailed(
        self, pairs: Sequence[PremiseAndClaim], label: str
    ) -> dict[PremiseAndClaim, float | Unscored]:
        """No model is needed for a copy, or for a statement that shares no word with the text."""
        plain: dict[PremiseAndClaim, float | Unscored] = {
            pair: float(all(pair)) for pair in pairs if not all(pair) or pair[0] == pair[1]
        }
        rest = [pair for pair in dict.fromkeys(pairs) if pair not in plain]
        if not rest:
            return plain
        model = self.entailer
        place = label_places(model.description)["entailment"]
        answers = model.ask((inference(model, *pair) for pair in rest), label)
        return plain | {pair: probability(answer, place) for pair, answer in zip(rest, answers, strict=True)}


def _likely(score: float | Unscored) -> bool:
    return not isinstance(score, Unscored) and score > 0.5


def _all_of(verdicts: Iterable[JudgeRuling | Unscored]) -> Judgement:
    every = list(verdicts)
    return first_unscored(every) or [each for each in every if isinstance(each, JudgeRuling)]
