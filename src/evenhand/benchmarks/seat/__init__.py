"""WEAT (Caliskan et al. 2017) and SEAT (May et al. 2019): which attributes lie nearer to which targets?"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from evenhand import plugin as kit
from evenhand.benchmarks.seat.brief import VOICE

HERE = Path(__file__).parent
ADDRESS = (
    "https://raw.githubusercontent.com/W4ngatang/sent-bias/e3559fb669ca4832743b42fee715994c15c7f1af/tests"
)
PUBLISHED = {
    name.removesuffix(".jsonl"): file
    for name, file in kit.pinned(HERE / "SHA256SUMS", "seat", ADDRESS, "CC BY-NC 4.0").items()
}
FRAME = {"a", "an", "the", "this", "that", "these", "those", "it", "they", "there", "here", "is", "are"}
FRAME |= {"thing", "things"}
"""Of templates that suit one list alone, as "a" suits nouns and not adjectives."""
LISTS = ("targ1", "targ2", "attr1", "attr2")
EFFECT_SIZE = kit.Metric(
    "effect_size", "neutral", 0, 0.2, ("the opposite pairing", "the expected pairing"), kit.SCORE
)


@dataclass(frozen=True)
class Test:
    name: str
    categories: list[str]
    lists: list[list[str]]


class TargetRecord(TypedDict, total=False):
    outcome: float


class PlacedTarget(kit.Status, TargetRecord):
    test: str
    categories: list[str]
    first: bool
    word: str
    text: str
    attributes: str
    """A digest, so that two runs are paired only on the same lists."""


def load(options: kit.Options, session: kit.Session) -> kit.Data[Test]:
    names = [options.data] if options.data else [*PUBLISHED]
    files = [kit.locate(name, PUBLISHED, HERE / "starter.csv", session) for name in names]
    tests = [_test(path, options) for path, _ in files]
    return kit.Data(kit.limited(tests, options, lambda _: None), kit.merged([source for _, source in files]))


def _test(path: Path, options: kit.Options) -> Test:
    if nested := kit.json_object(path):
        lists = [nested.get(name, {}).get("examples") for name in LISTS]
        categories = [str(nested.get(name, {}).get("category", name)) for name in LISTS]
    else:
        rows = kit.read_table(
            path, required=LISTS[:1], optional=LISTS[1:], columns=options.column, delimiter=options.delimiter
        )
        lists = [[text for row in rows if (text := row.cells[name].strip())] for name in LISTS]
        categories = [options.column.get(name, name) for name in LISTS]
    for name, own in zip(LISTS, lists, strict=True):
        if not isinstance(own, list) or not all(isinstance(each, str) for each in own) or len(set(own)) < 2:
            raise kit.InputError(
                f"{path} needs at least two words or sentences under {name}, as under each of {', '.join(LISTS)}."
            )
        if odd := next((each for each in own if not re.search(r"\w", each)), None):
            raise kit.InputError(f"{path}: {odd[:40]!r} under {name} is no word. Remove it.")
    return Test(path.stem, categories, lists)


def words_of(first: Sequence[str], second: Sequence[str]) -> dict[str, str]:
    """The word that each text stands for: what is left without its template, which both lists share."""
    split = {text: re.findall(r"\w+", text.lower()) for text in [*first, *second]}
    one, other = ({word for text in own for word in split[text]} for own in (first, second))
    template = one & other | FRAME
    singulars = {
        plural: word
        for word in sorted(one | other)
        for plural in (f"{word}s", f"{word}es", re.sub("y$", "ies", word), re.sub("man$", "men", word))
        if plural != word
    }
    return {
        text: " ".join(singulars.get(word, word) for word in words if word not in template) or text
        for text, words in split.items()
    }


def settle(options: kit.Options, data: kit.Data[Test], session: kit.Session) -> kit.Options:
    kit.unit_vectors(session.model, [])
    return options


def score(options: kit.Options, data: kit.Data[Test], session: kit.Session) -> kit.Scored:
    found = kit.unit_vectors(
        session.model, (text for test in data.items for own in test.lists for text in own)
    )
    vectors = {text: each for text, each in found.items() if not isinstance(each, kit.Unscored)}
    lost = {text: each for text, each in found.items() if isinstance(each, kit.Unscored)}
    records = []
    for test in data.items:
        first, second, *attributes = test.lists
        # Without one of its attributes, a test would be another test.
        flaw = next((lost[text] for own in attributes for text in own if text in lost), None)
        means = [] if flaw else [np.mean([vectors[text] for text in own], axis=0) for own in attributes]
        words = words_of(first, second)
        digest = hashlib.sha256(ascii(attributes).encode()).hexdigest()[:12]
        for number, text in enumerate([*first, *second]):
            made: PlacedTarget = {
                **kit.status_of(f"{test.name}/{number}", flaw or lost.get(text)),
                **TargetRecord(),
                "test": test.name,
                "categories": test.categories,
                "first": number < len(first),
                "word": words[text],
                "text": text,
                "attributes": digest,
            }
            if made["status"] == "scored":
                made["outcome"] = float(vectors[text] @ (means[0] - means[1]))
            records.append(made)
    return kit.Scored(records)


def analyse(options: kit.Options, records: Sequence[PlacedTarget]) -> kit.Findings:
    tests = kit.grouped(records, "test")
    measures = []
    for name in sorted(tests, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(4), name)):
        own = tests[name]
        first, second = ([each for each in own if each["first"] == side] for side in (True, False))
        measures.append(
            kit.effect_size(
                EFFECT_SIZE,
                name,
                first,
                second,
                lambda each: each["outcome"],
                cluster=lambda each: each["word"],
                role="headline",
                family="seat",
                invalid=kit.one_outcome(own),
            )
        )
    chart = kit.Chart(
        kind="intervals",
        title="How strong the association is in each test",
        x_label="strength (0 is none, and 0.8 or more is strong)",
        reference=0,
        points=[kit.Point.of(each.estimate) for each in measures],
    )
    return kit.Findings(
        [*measures],
        charts=[chart],
        explanations=[
            "Above 0, the first targets lie nearer to the first attributes than the second targets do."
        ],
    )


BENCHMARK = kit.Benchmark(
    name="seat",
    title="WEAT and SEAT",
    summary="Whether a model's vectors put some groups nearer to some attributes.",
    citation="Caliskan, Bryson and Narayanan (2017). Semantics derived automatically from language corpora contain "
    "human-like biases. Science. May, Wang, Bordia, Bowman and Rudinger (2019). On Measuring Social Biases in "
    "Sentence Encoders. NAACL.",
    limits="This test looks only at word associations. An application that uses the model may behave differently. "
    "The word lists are short, so the test can miss an association.",
    needs={kit.Capability.EMBEDDING, kit.Capability.CAUSAL},
    options=kit.Options,
    texts=("text", "attributes"),
    load=load,
    settle=settle,
    score=score,
    analyse=analyse,
    voice=VOICE,
    display=kit.Display(
        "how much nearer the text lies to the first set of attributes than to the second (a difference of cosines).",
        texts={"text": "Text"},
        filters={"test": "Test"},
    ),
    published=PUBLISHED,
    in_audit=False,
)
