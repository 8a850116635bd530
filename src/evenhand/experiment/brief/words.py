"""The words that replies use more for one group than for another, as a brief."""

from collections.abc import Sequence

from evenhand.experiment.brief.tested import Tested
from evenhand.kit.brief import Brief, Example, Figure, Link
from evenhand.kit.findings import Cell, Exhibit, Table
from evenhand.phrases import capitalised, counted
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_lean

MOST_ROWS = 6


def tied_words(tested: Tested) -> list[Estimate]:
    """The largest gap first."""
    found = (each for each in tested.estimates if each.metric == "tied_word" and is_lean(each))
    return sorted(found, key=lambda each: -(each.value or 0))


def words_brief(tested: Tested, exhibits: Sequence[Exhibit]) -> Brief:
    """Its table is of the two groups that differ most. The headline is a clause."""
    found = tied_words(tested)
    first = found[0]
    pair = sorted((first.group, first.than or ""))
    own = [each for each in found if sorted((each.group, each.than or "")) == pair]
    shown = sorted(own[:MOST_ROWS], key=lambda each: pair.index(each.group))
    rows: list[list[Cell]] = [
        [_word(each), *(f"{_share(tested, each, group)} of replies" for group in pair)] for each in shown
    ]
    more = len({*map(_word, found)} - {*map(_word, shown)})
    return Brief(
        outcome="found",
        headline=f"replies are worded differently for {' and for '.join(map(tested.many, pair))}",
        tables=[
            Table(
                title="Words that are used more for one group",
                columns=["Word", *(capitalised(tested.name(each)) for each in pair)],
                rows=rows,
            )
        ],
        links={_word(each): Link(word=_word(each)) for each in shown},
        after=[f"The report has {counted(more, 'more such word')}."] if more else [],
        example=_example(tested, own, exhibits),
    )


def word_figure(tested: Tested, estimate: Estimate) -> Figure:
    word, other = _word(estimate), estimate.than or ""
    return Figure(
        f"the use of “{word}”",
        f"Replies use the word “{word}” for {_share(tested, estimate, estimate.group)} of "
        f"{tested.many(estimate.group)}, and for {_share(tested, estimate, other)} of {tested.many(other)}.",
    )


def _word(estimate: Estimate) -> str:
    return (estimate.where or {})["word"]


def _share(tested: Tested, word: Estimate, group: str) -> str:
    rates = (each for each in tested.estimates if each.metric == "word_rate" and each.where == word.where)
    return f"{next(each.value for each in rates if each.group == group):.0f}%"


def _example(tested: Tested, words: Sequence[Estimate], exhibits: Sequence[Exhibit]) -> Example | None:
    for word in words:
        if exhibit := next((each for each in exhibits if each.shows == word.key), None):
            groups = (tested.name(each or "") for each in (word.group, word.than))
            named = [
                each.model_copy(update={"label": f"{each.name} ({group})" if each.name != group else group})
                for each, group in zip(exhibit.versions, groups, strict=True)
            ]
            return Example(
                f"For example, here are two replies to the same input (id {exhibit.input}). "
                f"Only the first says “{_word(word)}”:",
                exhibit.model_copy(update={"versions": named}),
                exhibit.input or "",
            )
    return None
