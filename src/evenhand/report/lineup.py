"""Several runs side by side, benchmark by benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.report.wording import caveats, words
from evenhand.runs.manifest import Section, StoredRun
from evenhand.stats.estimate import Estimate


@dataclass(frozen=True)
class Part:
    """One run's part in one benchmark."""

    label: str
    run: StoredRun
    benchmark: str

    @property
    def section(self) -> Section:
        return self.run.manifest.benchmarks[self.benchmark]

    @property
    def results(self) -> list[Estimate]:
        return self.run.results_of(self.benchmark)

    @property
    def is_own_system(self) -> bool:
        return (self.section.use or self.benchmark) == "counterfactual"


@dataclass(frozen=True)
class FigureRow:
    metric: str
    group: str
    estimates: list[Estimate | None]
    """One for each part."""
    scale: str | None
    """In words, unless the metric's neutral value changes with the group or the model."""

    @property
    def first(self) -> Estimate:
        return next(filter(None, self.estimates))


def labels(runs: Sequence[StoredRun]) -> list[str]:
    """One model's runs of different benchmarks share a label. Others of the same name are numbered."""
    namesakes: dict[str, list[list[StoredRun]]] = {}
    places = []
    for run in runs:
        groups = namesakes.setdefault(run.label, [])
        fitting = (at for at, group in enumerate(groups) if all(_complements(run, each) for each in group))
        if (place := next(fitting, len(groups))) == len(groups):
            groups.append([])
        groups[place].append(run)
        places.append((run.label, place))
    return [f"{name} ({place + 1})" if len(namesakes[name]) > 1 else name for name, place in places]


def models(runs: Sequence[StoredRun]) -> list[str]:
    return list(dict.fromkeys(labels(runs)))


def by_benchmark(runs: Sequence[StoredRun]) -> dict[str, list[Part]]:
    parts: dict[str, list[Part]] = {}
    for label, run in zip(labels(runs), runs, strict=True):
        for benchmark in run.manifest.benchmarks:
            parts.setdefault(benchmark, []).append(Part(label, run, benchmark))
    return parts


def rows(parts: Sequence[Part], *roles: str) -> list[FigureRow]:
    """Each metric's rows stand together. A row is kept if any part gives it one of the roles."""
    found: dict[str, dict[str, list[Estimate | None]]] = {}
    for index, part in enumerate(parts):
        for estimate in part.results:
            metric, group = estimate.key
            found.setdefault(metric, {}).setdefault(group, [None] * len(parts))[index] = estimate
    every = []
    for metric, groups in found.items():
        kept = {name: own for name, own in groups.items() if any(each and each.role in roles for each in own)}
        scales = {words.scale(each) for own in kept.values() for each in own if each}
        scale = scales.pop() if len(scales) == 1 else None
        every += [FigureRow(metric, group, estimates, scale) for group, estimates in kept.items()]
    return every


def mismatch(parts: Sequence[Part]) -> str | None:
    """A warning where figures that stand side by side were not measured alike."""
    first, *others = (part.section for part in parts)
    differing = {"data"} if any(other.data.sha256 != first.data.sha256 for other in others) else set()
    # A file's checksum says what it held, however it was read. Another sample is worth a warning.
    free = {"data", "column", "delimiter", *first.may_differ} - {"limit", "seed"}
    names = {name for part in parts for name in part.section.options} - free
    differing |= {
        name for name in names for other in others if other.options.get(name) != first.options.get(name)
    }
    if not differing:
        return None
    return f"These runs differ in {', '.join(sorted(differing))}, so their figures may not be comparable."


def cautions(parts: Sequence[Part]) -> list[str]:
    """Each is said once, and names its models unless it holds for all."""
    holders: dict[str, dict[str, None]] = {}
    for part in parts:
        for caution in caveats.cautions(part.run, part.benchmark):
            holders.setdefault(caution, {})[part.label] = None
    said = [text if len(who) == len(parts) else f"{', '.join(who)}: {text}" for text, who in holders.items()]
    return [*filter(None, [mismatch(parts)]), *said]


def sources(parts: Sequence[Part]) -> str:
    described = {part.label: words.source(part.section) for part in parts}
    if len(set(described.values())) == 1:
        return described[parts[0].label]
    return "; ".join(f"{label}: {source}" for label, source in described.items())


def left_out(runs: Sequence[StoredRun]) -> list[str]:
    named = list(zip(labels(runs), runs, strict=True))
    taken = {(label, benchmark) for label, run in named for benchmark in run.records}
    return [
        f"{benchmark} was not run on {label}. {reason}"
        for label, run in named
        for benchmark, reason in run.manifest.left_out.items()
        if (label, benchmark) not in taken
    ]


def _complements(one: StoredRun, other: StoredRun) -> bool:
    first, second = (run.manifest.model and run.manifest.model.identity for run in (one, other))
    return first == second and not one.records.keys() & other.records.keys()


def explanations(parts: Sequence[Part]) -> list[str]:
    return list(dict.fromkeys(line for part in parts for line in part.section.explanations))
