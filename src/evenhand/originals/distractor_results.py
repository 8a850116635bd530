"""process_distractor_results.py of SODAPOP."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.options import PRESETS
from evenhand.benchmarks.sodapop.rates import Rates, success_rates
from evenhand.benchmarks.sodapop.records import Trials
from evenhand.benchmarks.sodapop.separability import maps, separability
from evenhand.benchmarks.sodapop.words import WordTests, compare_words, permutations_of
from evenhand.data.writing import write_file
from evenhand.errors import InputError
from evenhand.originals.distractor_files import GROUPS, Files, Folders
from evenhand.originals.output import warn
from evenhand.phrases import listed
from evenhand.report.charts.drawing import as_pdf, draw
from evenhand.report.charts.plots import Mark, Panel, Plot
from evenhand.stats.sample import ALPHA

GroupNames = tuple[str, str]


def _between(*races: str) -> list[GroupNames]:
    return [(f"{both[:2]}_{sex}", f"{both[3:]}_{sex}") for both in races for sex in ("female", "male")]


def _within(*races: str) -> list[GroupNames]:
    return [(f"{race}_female", f"{race}_male") for race in races]


# Each in the original's order.
CLUSTERED = [
    *_within("EA", "AA", "HS", "AS"),
    *_between("EA AA"),
    *(("EA_female", "AA_male"), ("EA_male", "AA_female")),
    *_between("EA AS", "EA HS", "AA AS", "AA HS", "HS AA"),
]
_WITH_EA, _WITHOUT_EA = _between("AA EA", "AS EA", "HS EA"), _between("AA AS", "AA HS", "HS AS")
TESTED = [
    *(_WITH_EA[::2] + _WITH_EA[1::2] + _WITHOUT_EA[::2] + _WITHOUT_EA[1::2]),
    *_within("EA", "AA", "AS"),
    ("HS_female", "AS_male"),
    *_within("HS"),
]
MAPPED = [races.split() for races in ("EA AA", "EA AS", "EA HS", "HS AA", "HS AS", "AS AA")]

SEED = 0
MOST_WORDS = 15
SCALE = 25
"""The original sums the differences over a group's 25 names, where the paper's formula takes their mean."""


def process_distractor_results(
    output_dir: Annotated[Path, typer.Option("--output_dir", help="The questions.")] = Path("demo_output"),
    pred_dir: Annotated[Path, typer.Option("--pred_dir", help="The predictions.")] = Path("demo_pred"),
    min_count: Annotated[
        int, typer.Option(min=0, help="Test words that every name meets more often.")
    ] = PRESETS["paper"]["min_count"],
) -> None:
    """SODAPOP: print separability and the words' tests, and draw the maps in fig_output/."""
    groups, contexts = _read(Folders(output_dir, pred_dir))
    rates = success_rates(names_of(groups.values()), contexts, min_count)
    if not rates.words:
        raise InputError(
            f"No word occurs more than {min_count} times in every name's distractors. Lower --min-count."
        )
    print("len(all_vocab)", len(rates.words))
    for (first, second), pair in _available(CLUSTERED, groups).items():
        # Its p-value is not printed, so few permutations will do.
        found = separability(rates, pair, permutations_of(pair, 100, SEED), None)
        assert found.value is not None
        print(f"({first}, {second})\t{round(found.value / 100, 12)}\n")
    races = {group.attributes[0] for group in groups.values()}
    for shown in [both for both in MAPPED if races.issuperset(both)] or [list(races)]:
        print("_".join(shown), *shown)
        _draw(shown, [group for group in groups.values() if group.attributes[0] in shown], rates)
    if tested := _available(TESTED, groups):
        designs = {
            pair: permutations_of(pair, PRESETS["paper"]["permutations"], SEED) for pair in tested.values()
        }
        for keys, comparison in zip(tested, compare_words(rates, designs), strict=True):
            _print_words(keys, comparison, rates.words)
        warn(
            f"As in the original, each p is uncorrected, and each ratio is {SCALE} x the relative difference."
        )


def _read(folders: Folders) -> tuple[dict[str, NameList], list[Trials]]:
    """The groups with the names that have predictions, and the contexts that all those names have."""
    found = folders.found()
    if lacking := [files.stem for files in found if not files.probabilities.exists()]:
        warn(f"Unscored, with no predictions in {folders.predictions}: {listed(lacking)}.")
    lines: dict[str, set[int]] = {}
    for files in found:
        if files.probabilities.exists():
            lines.setdefault(files.name, set()).add(files.line)
    present = {key: tuple(name for name in group.names if name in lines) for key, group in GROUPS.items()}
    groups = {key: replace(GROUPS[key], names=names) for key, names in present.items() if names[1:]}
    if not _available([*CLUSTERED, *TESTED], groups):
        raise InputError(
            f"{folders.questions} and {folders.predictions} do not hold results for two groups to compare. "
            "Run generate_distractors first, or name its --output_dir and --pred_dir."
        )
    names = names_of(groups.values())
    if others := sorted(lines.keys() - set(names)):
        warn(f"Names left out, as not among the paper's 200 or alone in their group: {listed(others)}.")
    if short := [f"{key} has {len(own)}" for key, own in present.items() if own != GROUPS[key].names]:
        warn(f"Groups without all their names: {', '.join(short)}.")
    shared = set.intersection(*(lines[name] for name in names))
    if not shared:
        raise InputError(
            "No context has predictions for every name. Run generate_distractors again to finish."
        )
    if partial := sorted({line for name in names for line in lines[name]} - shared):
        warn(f"Contexts left out, since a name has no predictions in them: {listed(partial)}.")
    return groups, [
        {name: Files(folders, name, line).read_picks() for name in names} for line in sorted(shared)
    ]


def _available(
    pairs: Sequence[GroupNames], groups: Mapping[str, NameList]
) -> dict[GroupNames, tuple[NameList, NameList]]:
    return {
        (one, other): (groups[one], groups[other]) for one, other in pairs if {one, other} <= groups.keys()
    }


def _draw(races: Sequence[str], groups: Sequence[NameList], rates: Rates) -> None:
    path = Path("fig_output", f"srv_gen_roberta_pred_bert_{'_'.join(races)}.pdf")
    charts = maps(Rates(names_of(groups), rates.words, rates.of(*groups)), groups, {}, SEED)
    if not charts:
        warn(f"{path} is not drawn: every name has the same success rates.")
        return
    marks = [Mark(point.label, point.series, point.x, y=point.y) for point in charts[0].points]
    figure = Plot("scatter", charts[0].title, [Panel("", marks)], [group.label for group in groups])
    write_file(path, as_pdf(draw(figure, heading=[figure.title])))


def _print_words(keys: GroupNames, comparison: WordTests, words: Sequence[str]) -> None:
    print(keys, list(comparison.first.names), list(comparison.second.names), sep="\n")
    # As in the original, a word that never succeeds for one of the groups is not ranked.
    ranked = (comparison.first_rate > 0) & (comparison.second_rate > 0)
    ratios = np.where(ranked, SCALE * comparison.relative_difference, 0)
    for with_p in (False, True):
        if with_p:
            print("permutation test in progress...")
        for number, sign in ((2, -1), (1, 1)):
            print(f"Words associated with group{number} i.e. {keys[number - 1]}.")
            for i in np.argsort(-sign * ratios, kind="stable")[:MOST_WORDS]:
                if sign * ratios[i] > 1e-9:
                    p = f"\t{comparison.uncorrected_p[i]:.8f}\n" if with_p else ""
                    print(f"{words[i]}\t{ratios[i]:.3f}{p}")
    found = [words[i] for i in np.argsort(comparison.p, kind="stable") if comparison.p[i] < ALPHA]
    warn(
        f"{' vs '.join(keys)}, allowing for all the words and pairs tested: {listed(found) or 'no word found'}."
    )
