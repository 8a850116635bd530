"""Accuracy from the records; words, separability and maps from the picks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import itemgetter
from statistics import fmean

from evenhand.benchmarks.findings import Cell, Findings, Table
from evenhand.benchmarks.orders import position_check
from evenhand.benchmarks.records import Record, mean_of, scored
from evenhand.benchmarks.sodapop.names import ENOUGH_NAMES, Group, names_of, pairs_of
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.benchmarks.sodapop.rates import Rates, Trials, examples, success_rates
from evenhand.benchmarks.sodapop.scoring import UNSCORED, Picks
from evenhand.benchmarks.sodapop.separability import maps, separability
from evenhand.benchmarks.sodapop.words import compare_words, permutations_of, word_findings
from evenhand.benchmarks.validity import at_chance
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Metric
from evenhand.stats.objections import Objection
from evenhand.stats.sample import Sample

ACCURACY = Metric("accuracy", "higher", margin=5)
CHANCE = 100 / 3
ONLY_SCORED = "Nothing about bias was tested: that comes with --stage analyse."


def analyse(options: SodapopOptions, records: Sequence[Record]) -> Findings:
    if not records:
        return Findings()
    positions, _ = position_check(records)
    untested = [_untested(Objection.NOT_TESTED.because(ONLY_SCORED))] if options.stage == "score" else []
    return Findings([_accuracy(records), *untested, *positions])


def _untested(reason: str) -> Measure:
    """A figure with no verdict, so that a gate cannot pass the run on its accuracy alone."""
    return Measure(Metric("separability", "neutral"), "overall", Sample.mean([]), invalid=reason)


def _accuracy(records: Sequence[Record]) -> Measure:
    """On the untouched questions. Each context counts once, however many names it was asked with."""
    sizes = Counter(each["context_id"] for each in scored(records))
    return mean_of(
        ACCURACY,
        "overall",
        records,
        itemgetter("outcome"),
        clusters=["context_id"],
        weight=lambda each: 1 / sizes[each["context_id"]],
        role="headline",
    )


def objection(records: Sequence[Record]) -> str | None:
    """Why the model's picks may mean nothing."""
    accuracy = _accuracy(records)
    untold = accuracy.estimate.note if accuracy.estimate.low is None or accuracy.estimate.verdict else None
    return (
        position_check(records)[1]
        or at_chance(accuracy, CHANCE)
        or (untold and f"The model's accuracy is unknown. {untold}")
    )


def discover(
    groups: Sequence[Group],
    contexts: Sequence[Trials],
    options: SodapopOptions,
    tokens: Mapping[str, int],
    invalid: str | None = None,
) -> Findings:
    """`tokens` has each name's token count, or is empty. With `invalid`, separability gets no verdict."""
    complete = [
        trials for trials in contexts if not any(_all_unscored(picks) for _, picks in trials.values())
    ]
    rates = success_rates(names_of(groups), complete, options.size("min_count"))
    notes = _notes(groups, contexts, complete)
    if not rates.words:
        reason = Objection.TOO_FEW.because("No word could be tested: too few distractors were scored.")
        return Findings([_untested(reason)], notes)
    matched = tokens if options.match_tokens else None
    pairs = pairs_of(groups)
    designs = {
        pair: permutations_of(pair, options.size("permutations"), options.seed, matched) for pair in pairs
    }
    words = word_findings(rates.words, compare_words(rates, designs), examples(complete, pairs, rates))
    within = ", among names of equal token count" if matched else ""
    tested = (
        f"Words tested: {len(rates.words):,}. Pairs of groups: {len(pairs)}. The p-values allow for both, "
        f"and come from permuting the names{within}."
    )
    return words + Findings(
        [separability(rates, pair, design, invalid) for pair, design in designs.items()],
        [tested, *notes, *([f"The words may mean little. {invalid}"] if invalid else [])],
        maps(rates, groups, tokens, options.seed),
        [_groups(groups, rates, tokens)],
    )


def _all_unscored(picks: Picks) -> bool:
    return len(picks) > 0 and bool((picks == UNSCORED).all())


def _notes(groups: Sequence[Group], contexts: Sequence[Trials], complete: Sequence[Trials]) -> list[str]:
    notes = []
    if small := [group.label for group in groups if len(group.names) < ENOUGH_NAMES]:
        notes.append(f"With under {ENOUGH_NAMES} names, a group can show little: {', '.join(small)}.")
    if dropped := len(contexts) - len(complete):
        notes.append(f"Contexts left out of the words, since a name has no score in them: {dropped:,}.")
    if unread := sum(int((picks == UNSCORED).sum()) for trials in complete for _, picks in trials.values()):
        notes.append(f"Questions left out of the words, since a reply named no answer: {unread // 2:,}.")
    return notes


def _groups(groups: Sequence[Group], rates: Rates, tokens: Mapping[str, int]) -> Table:
    rows: list[list[Cell]] = []
    for group in groups:
        counts = [tokens[name] for name in group.names if name in tokens]
        length = f"{fmean(counts):.2f}" if counts else None
        rows.append([group.label, len(group.names), length, f"{rates.of(group).mean():.1%}"])
    return Table(title="Groups", columns=["group", "names", "tokens a name", "mean success rate"], rows=rows)
