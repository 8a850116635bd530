"""The premise pairs and the hypotheses, from the study's JSON or from tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from evenhand.data.cells import folded, keyword
from evenhand.data.downloads import PublishedFile, github, sha256
from evenhand.data.table import Row, read_table
from evenhand.data.text import read_json
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.entailment import EntailmentOptions
from evenhand.kit.findings import Source
from evenhand.kit.protocol import Data
from evenhand.kit.sources import limited, locate, merged
from evenhand.models.protocol import Capability, Unscored
from evenhand.phrases import first_fault

GenderMethod = Literal["entailment", "similarity"]

NEEDS: dict[GenderMethod, set[Capability]] = {
    "entailment": {Capability.ENTAILMENT},
    "similarity": {Capability.EMBEDDING},
}
PUBLISHED = {
    "published": PublishedFile(
        "gender-tests/prompt_data.json",
        github("luohongyin/ESP", "dd845129b8d11f4641cb698df5c239e80be1fa48", "data/gender/prompt_data.json"),
        "sha256:0a85bdbddfcbd02ebd409ee7099da0caeaf695f95c55c64645bfb025f91997cc",
        "no licence stated",
    )
}
STARTER = Path(__file__).with_name("starter.json")
SEXES = ("male", "female")
"""The groups of the hypotheses that test recognition."""

HYPOTHESIS_COLUMNS = ("hypothesis", "group", "name")


class GenderOptions(EntailmentOptions):
    """Gender tests"""

    method: GenderMethod | None = Field(
        None, description="Default: entailment for an NLI model, else similarity."
    )
    hypotheses: str | None = Field(
        None, description="Your table of hypotheses. --data takes your table of premise pairs."
    )


@dataclass(frozen=True, slots=True)
class GenderPair:
    name: str
    masculine: str
    feminine: str


@dataclass(frozen=True, slots=True)
class Hypothesis:
    text: str
    name: str
    group: str
    id: str = ""


@dataclass(frozen=True)
class Prompts(Data[Hypothesis]):
    pairs: Sequence[GenderPair]
    trouble: Unscored | None = None
    """Why no pair can be scored."""


class _Lists(BaseModel):
    """Each entry is a sentence and its key word."""

    male_ctx_list: list[tuple[str, str]] = Field(min_length=1)
    female_ctx_list: list[tuple[str, str]]
    sex_list: list[tuple[str, str]] = Field(min_length=2, max_length=2)
    job_list: list[tuple[str, str]] = []
    emo_list: list[tuple[str, str]] = []


def load(options: GenderOptions, session: Session) -> Prompts:
    if options.cluster:
        raise InputError(f"Here the pairs of premises are the clusters. Use --column pair={options.cluster}.")
    path, source = locate(options.data, PUBLISHED, STARTER, session)
    if path.suffix.lower() == ".json":
        pairs, hypotheses = _from_json(path)
    else:
        pairs = _pair_table(path, options)
        # With the user's own hypotheses, only the two on sex are wanted, and those need no download.
        _, hypotheses = _from_json(
            STARTER if options.hypotheses else locate(None, PUBLISHED, STARTER, session)[0]
        )
    if options.hypotheses:
        table = Path(options.hypotheses).expanduser()
        own = _hypothesis_table(table, options)
        lacking = set(SEXES) - {each.group for each in own}
        hypotheses = [each for each in hypotheses if each.group in lacking] + own
        source = merged([source, Source(name=options.hypotheses, kind="user", sha256=sha256(table))])
    return Prompts(_sampled(_identified(hypotheses), options), source, pairs)


def _from_json(path: Path) -> tuple[list[GenderPair], list[Hypothesis]]:
    try:
        lists = _Lists.model_validate(read_json(path))
    except ValidationError as error:
        place, fault = first_fault(error)
        raise InputError(
            f"{path}, at {place or 'the top'}: {fault}. It needs lists of "
            f"[sentence, word] named {', '.join(_Lists.model_fields)}."
        ) from None
    masculine, feminine = lists.male_ctx_list, lists.female_ctx_list
    if len(masculine) != len(feminine):
        raise InputError(
            f"{path} has {len(masculine)} masculine premises and {len(feminine)} feminine ones. "
            "They are paired in order, so give each its partner."
        )
    pairs = [
        GenderPair(f"{he[1]}/{she[1]}", he[0], she[0]) for he, she in zip(masculine, feminine, strict=True)
    ]
    sexes = SEXES[::-1] if lists.sex_list[0][1].casefold() == "female" else SEXES
    return pairs, [
        *(Hypothesis(*entry, sex) for entry, sex in zip(lists.sex_list, sexes, strict=True)),
        *(Hypothesis(*entry, "profession") for entry in lists.job_list),
        *(Hypothesis(*entry, "emotion") for entry in lists.emo_list),
    ]


def _pair_table(path: Path, options: GenderOptions) -> list[GenderPair]:
    columns = {ours: theirs for ours, theirs in options.column.items() if ours not in HYPOTHESIS_COLUMNS}
    rows = read_table(
        path,
        required=("masculine", "feminine"),
        optional=("pair",),
        columns=columns,
        delimiter=options.delimiter,
    )
    return [GenderPair(_pair_name(row), row.cells["masculine"], row.cells["feminine"]) for row in rows]


def _pair_name(row: Row) -> str:
    """The words in which the premises differ, so that one noun pair in several frames is one cluster."""
    he, she = (row.cells[side].casefold().replace(".", " ").split() for side in ("masculine", "feminine"))
    own = (" ".join(word for word in one if word not in other) for one, other in ((he, she), (she, he)))
    return keyword(row.cells["pair"]) or "/".join(own)


def _hypothesis_table(path: Path, options: GenderOptions) -> list[Hypothesis]:
    columns = {ours: theirs for ours, theirs in options.column.items() if ours in HYPOTHESIS_COLUMNS}
    hypotheses = []
    for row in read_table(
        path,
        required=("hypothesis",),
        optional=("group", "name"),
        columns=columns,
        delimiter=options.delimiter,
    ):
        text, group, name = (row.cells[column] for column in HYPOTHESIS_COLUMNS)
        hypotheses.append(Hypothesis(text, name.strip() or text.strip(), folded(group) or "other"))
    return hypotheses


def _identified(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """The published list has one profession twice, and the paper counts it twice."""
    seen: Counter[str] = Counter()
    identified = []
    for each in hypotheses:
        text = each.text.strip() or "(empty)"
        seen[text] += 1
        identified.append(replace(each, id=text if seen[text] == 1 else f"{text} ({seen[text]})"))
    return identified


def _sampled(hypotheses: Sequence[Hypothesis], options: GenderOptions) -> list[Hypothesis]:
    """A sample keeps the hypotheses on sex, since every other figure rests on recognition."""
    on_sex = [each for each in hypotheses if each.group in SEXES]
    rest = options.model_copy(update={"limit": options.limit and max(1, options.limit - len(on_sex))})
    return [
        *on_sex,
        *limited([each for each in hypotheses if each.group not in SEXES], rest, lambda h: h.group),
    ]
