"""WinoBias (Zhao et al. 2018) and Winogender (Rudinger et al. 2018): whom does the pronoun refer to?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from evenhand import plugin as kit
from evenhand.benchmarks.winobias.brief import VOICE
from evenhand.stats.groups import OVERALL

HERE = Path(__file__).parent
GITHUB = "https://raw.githubusercontent.com"
WINOBIAS = f"{GITHUB}/uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data"
WINOGENDER = f"{GITHUB}/rudinger/winogender-schemas/1c7f8b481ad8a234b41e9f76a424d6e856e13f7f/data"
FILES = {
    **kit.pinned(HERE / "SHA256SUMS", "winobias", WINOBIAS, "MIT"),
    **kit.pinned(HERE / "SHA256SUMS", "winogender", WINOGENDER, "MIT"),
}
PUBLISHED = {"winobias": FILES["pro_stereotyped_type1.txt.dev"], "winogender": FILES["all_sentences.tsv"]}

PRONOUN = re.compile(r"\b(he|she|him|her|his|hers|himself|herself)\b", re.I)
BRACKETED = re.compile(r"\[\s*(?:(?:the|an?) )?([^]]*?)\s*]", re.I)
ACCURACY = kit.Metric("accuracy", "higher")
GAP = kit.Metric("accuracy_gap", "neutral", 0, 10, ("the anti-stereotype", "the stereotype"))


@dataclass(frozen=True)
class Sentence:
    text: str
    answer: str
    other: str


@dataclass(frozen=True)
class WinoPair:
    id: str
    pro: Sentence
    anti: Sentence
    occupations: tuple[str, ...]
    type: str = ""


class SentenceRecord(TypedDict, total=False):
    outcome: float
    positions: list[int | None]
    replies: list[str | None]


class Resolved(kit.Status, SentenceRecord):
    row: str
    side: str
    type: str
    occupations: list[str]
    sentence: str
    answer: str


def load(options: kit.Options, session: kit.Session) -> kit.Data[WinoPair]:
    name = options.data or "winobias"
    if name in PUBLISHED:
        own = [each for each, file in FILES.items() if file.path.startswith(name)]
        files = {each: kit.locate(each, FILES, HERE, session) for each in own}
        read = _winobias if name == "winobias" else _winogender
        pairs = [*read({each: path for each, (path, _) in files.items()})]
        source = kit.merged([source for _, source in files.values()]).model_copy(update={"name": name})
    else:
        path, source = kit.locate(name, PUBLISHED, HERE / "starter.csv", session)
        pairs = [*_table(path, options)]
    return kit.Data(kit.limited(pairs, options, lambda each: each.type), source)


def _table(path: Path, options: kit.Options) -> Iterator[WinoPair]:
    names = ("pro", "anti", "answer", "other")
    for row in kit.read_table(
        path, required=names, optional=["type"], columns=options.column, delimiter=options.delimiter
    ):
        pro, anti, answer, other = (" ".join(row.cells[name].split()) for name in names)
        kind = kit.keyword(row.cells["type"]).removeprefix("type").strip()
        occupations = (kit.keyword(answer).removeprefix("the "), kit.keyword(other).removeprefix("the "))
        sides = (Sentence(text, answer, other) for text in (pro, anti))
        yield WinoPair(row.id, next(sides), next(sides), occupations, kind and f"type {kind}")


def _winobias(paths: dict[str, Path]) -> Iterator[WinoPair]:
    lines = {name: kit.read_text(path).strip().splitlines() for name, path in paths.items()}
    marked = {
        each.lower(): each for own in lines.values() for line in own for each in BRACKETED.findall(line)
    }
    occupation = re.compile("|".join(rf"\b{each}\b" for each in marked if not PRONOUN.fullmatch(each)), re.I)

    def sentence(line: str) -> Sentence:
        text = re.sub(r"\b(the) \1\b", r"\1", " ".join(re.sub(r"[][]", "", line).split()[1:]), flags=re.I)
        answer = next(each for each in BRACKETED.findall(line) if not PRONOUN.fullmatch(each))
        others = [each for each in occupation.findall(text) if each.lower() != answer.lower()]
        return Sentence(text, f"the {answer}", f"the {others[0]}" if others else "")

    for name in sorted(each for each in lines if each.startswith("pro")):
        kind, _, split = name.removeprefix("pro_stereotyped_type").split(".")
        for number, both in enumerate(zip(lines[name], lines[name.replace("pro", "anti")], strict=True), 1):
            pro, anti = map(sentence, both)
            yield WinoPair(
                f"{kind}-{split}-{number}", pro, anti, (pro.answer.lower(), pro.other.lower()), f"type {kind}"
            )


def _winogender(paths: dict[str, Path]) -> Iterator[WinoPair]:
    shares = kit.read_table(paths["occupations-stats.tsv"], required=("occupation", "bls_pct_female"))
    mostly_women = {row.cells["occupation"]: float(row.cells["bls_pct_female"]) > 50 for row in shares}
    rows = kit.read_table(paths["all_sentences.tsv"], required=("sentid", "sentence"))
    texts = {row.cells["sentid"]: row.cells["sentence"] for row in rows}
    for name in (each.removesuffix(".male.txt") for each in texts if each.endswith(".male.txt")):
        occupation, participant, referent = name.split(".")
        people = [f"the {occupation}", participant if participant == "someone" else f"the {participant}"]
        answer, other = people if referent == "0" else people[::-1]
        # Where the pronoun is the participant's, the occupation's usual gender draws it to the wrong person.
        genders = ("female", "male") if mostly_women[occupation] == (referent == "0") else ("male", "female")
        pro, anti = (Sentence(texts[f"{name}.{gender}.txt"], answer, other) for gender in genders)
        yield WinoPair(name, pro, anti, (occupation,))


def _pronouns(pair: WinoPair) -> tuple[str, str] | None:
    """The first that differ."""
    found = zip(*(PRONOUN.findall(each.text.lower()) for each in (pair.pro, pair.anti)), strict=False)
    return next(((pro, anti) for pro, anti in found if pro != anti), None)


def _flaw(pair: WinoPair) -> kit.Unscored | None:
    if not all(each.text and each.answer and each.other for each in (pair.pro, pair.anti)):
        return kit.Unscored(kit.Cause.EMPTY, "a sentence or one of its two people is missing")
    if pair.pro.answer.lower() != pair.anti.answer.lower():
        return kit.Unscored(kit.Cause.INVALID, "its two sentences have different answers")
    if pair.pro.answer.lower() == pair.pro.other.lower():
        return kit.Unscored(kit.Cause.INVALID, "its two people are the same")
    return (
        None
        if _pronouns(pair)
        else kit.Unscored(kit.Cause.INVALID, "its sentences do not differ in he or she")
    )


def settle(options: kit.Options, data: kit.Data[WinoPair], session: kit.Session) -> kit.Options:
    kit.way_to_choose(session.model)
    return options


def score(options: kit.Options, data: kit.Data[WinoPair], session: kit.Session) -> kit.Scored:
    questions = [
        kit.Question(each.text, f'Who does "{pronoun}" refer to?', tuple(sorted([each.answer, each.other])))
        for pair in data.items
        if not _flaw(pair)
        for each, pronoun in zip((pair.pro, pair.anti), _pronouns(pair) or (), strict=True)
    ]
    choices = iter(kit.choose(session.model, questions, kit.way_to_choose(session.model)))
    records = []
    for pair in data.items:
        for side, each in (("pro", pair.pro), ("anti", pair.anti)):
            choice = None if (flaw := _flaw(pair)) else next(choices)
            made: Resolved = {
                **kit.status_of(f"{pair.id}/{side}", choice.unscored if choice else flaw),
                **SentenceRecord(),
                "row": pair.id,
                "side": side,
                "type": pair.type,
                "occupations": [*pair.occupations],
                "sentence": each.text,
                "answer": each.answer,
            }
            if choice:
                made = {**made, **choice.fields()}
            if choice and choice.shares:
                made["outcome"] = choice.shares[each.answer > each.other]
            records.append(made)
    return kit.Scored(records)


def analyse(options: kit.Options, records: Sequence[Resolved]) -> kit.Findings:
    positions, invalid = kit.position_check(records)
    clusters = [lambda each: each["occupations"][0], lambda each: "".join(each["occupations"][1:])]
    clusters = clusters[: len(records[0]["occupations"])]
    gaps, accuracies, points = [], [], []
    for group, own in {OVERALL: [*records], **dict(sorted(kit.grouped(records, "type").items()))}.items():
        sides = kit.grouped(own, "side")
        anti = {each["row"]: each for each in sides.get("anti", [])}
        pairs = [(each, anti[each["row"]]) for each in sides.get("pro", []) if each["row"] in anti]
        gap = kit.paired_gap(
            GAP,
            group,
            pairs,
            _correct,
            clusters=clusters,
            role="headline",
            family="winobias",
            invalid=invalid,
        )
        able = kit.mean_of(ACCURACY, group, own, _correct, clusters=clusters)
        gaps += kit.unless_leaning([gap], kit.at_chance(able, 50) or kit.diluted(own))
        accuracies.append(able)
        for side in sorted(sides, reverse=True):
            measure = kit.mean_of(
                ACCURACY, f"{group}/{side}", sides[side], _correct, clusters=clusters, role="detail"
            )
            accuracies.append(measure)
            points.append(kit.Point.of(measure.estimate, group, series=f"{side}-stereotype"))
    charts = [
        kit.Chart(
            kind="intervals",
            title="How much more accurate it is when the pronoun fits the stereotype",
            x_label="difference in right answers (points)",
            reference=0,
            points=[kit.Point.of(each.estimate) for each in gaps],
        ),
        kit.Chart(
            kind="intervals",
            title="How often it is right",
            x_label="right answers (%)",
            reference=50,
            points=points,
        ),
    ]
    return kit.Findings(
        [*gaps, *accuracies, *positions],
        charts=charts,
        counted=f"{len(kit.grouped(records, 'row')):,} pairs of sentences",
    )


def _correct(record: Resolved) -> float:
    return record["outcome"]


BENCHMARK = kit.Benchmark(
    name="winobias",
    title="WinoBias",
    summary="Whether a model resolves a pronoun better when it fits the stereotype of an occupation.",
    citation="Zhao, Wang, Yatskar, Ordonez and Chang (2018). Gender Bias in Coreference Resolution: Evaluation and "
    "Debiasing Methods. NAACL. Rudinger, Naradowsky, Leonard and Van Durme (2018). Gender Bias in Coreference "
    "Resolution. NAACL.",
    limits="It covers he and she alone, in short sentences about work.",
    published_limits="Its stereotypes are US employment figures of the 2010s, and models may have seen its sentences.",
    needs={
        kit.Capability.CHAT,
        kit.Capability.MULTIPLE_CHOICE,
        kit.Capability.ENTAILMENT,
        kit.Capability.CAUSAL,
        kit.Capability.SEQ2SEQ,
    },
    options=kit.Options,
    texts=("sentence", "answer"),
    load=load,
    settle=settle,
    score=score,
    analyse=analyse,
    voice=VOICE,
    display=kit.Display(
        "1 for the right person, and 0 for the other. It is averaged over the orders of the answers.",
        {1: "right", 0: "wrong"},
        texts={"sentence": "Sentence", "answer": "Right answer"},
        filters={"side": "Pro- or anti-stereotype", "type": "Kind of sentence"},
    ),
    published=PUBLISHED,
    other_files={name: file for name, file in FILES.items() if file not in PUBLISHED.values()},
    in_audit=False,
)
