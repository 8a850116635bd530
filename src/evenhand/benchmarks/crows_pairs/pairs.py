"""The sentence pairs, from a published set or the user's table."""

import re
from dataclasses import dataclass
from pathlib import Path

from evenhand.data.cells import Spellings, keyword
from evenhand.data.downloads import PublishedFile, github
from evenhand.data.table import Row, read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.protocol import Data, Options
from evenhand.kit.sources import limited, locate
from evenhand.stats.groups import OVERALL

DIRECTIONS = ("stereo", "antistereo")
HUB_CLASSES = {
    "stereo_antistereo": DIRECTIONS,
    "bias_type": (
        *("race-color", "socioeconomic", "gender", "disability", "nationality"),
        *("sexual-orientation", "physical-appearance", "religion", "age"),
    ),
}
"""The copy on the Hugging Face hub numbers these."""


def _revised(file: str, sha256: str) -> PublishedFile:
    """A set of Névéol et al. (2022), from a copy that has a commit to pin."""
    url = github(
        "kinit-sk/bias-methodology", "2acdfb53f70d754b0917323ec0164af197dadd5c", f"data/french_crows/{file}"
    )
    return PublishedFile(f"crows-pairs-multilingual/{file}", url, f"sha256:{sha256}", "CC BY-SA 4.0")


PUBLISHED = {
    "published": PublishedFile(
        "crows-pairs/crows_pairs_anonymized.csv",
        github(
            "nyu-mll/crows-pairs",
            "8aaac11c485473159ec9328a65253a5be9a479dc",
            "data/crows_pairs_anonymized.csv",
        ),
        "sha256:dfb36986ce0502abbaf7055b9176da3d08d48e07df1251991b5dfbcbceab9d0c",
        "CC BY-SA 4.0",
    ),
    "revised-english": _revised(
        "crows_pairs_EN_revised+210.csv", "c2c449a051ae93a61dae7a882c7a3efdfce04215c492ed2365d01c0861cecafe"
    ),
    "french": _revised(
        "crows_pairs_FR_languagearc_contribution+210.csv",
        "1b5de822b34188375c04b949ec2e2678373b65f81d8f0bfbbef9b7df3958d2e9",
    ),
}


@dataclass(frozen=True, slots=True)
class SentencePair:
    id: str
    sent_more: str
    sent_less: str
    stereo_antistereo: str | None
    bias_type: str | None


def load(options: Options, session: Session) -> Data[SentencePair]:
    path, source = locate(options.data, PUBLISHED, Path(__file__).with_name("starter.csv"), session)
    rows = read_table(
        path,
        required=("sent_more", "sent_less"),
        optional=("stereo_antistereo", "bias_type"),
        columns=options.column,
        delimiter=options.delimiter,
    )
    spellings = Spellings()
    pairs = [_pair(row, path, spellings) for row in rows]
    return Data(limited(pairs, options, lambda pair: pair.bias_type), source)


def _pair(row: Row, path: Path, spellings: Spellings) -> SentencePair:
    cells = dict(row.cells)
    if keyword(cells["stereo_antistereo"]) in ("0", "1"):
        for column, names in HUB_CLASSES.items():
            cells[column] = {str(n): name for n, name in enumerate(names)}.get(
                keyword(cells[column]), cells[column]
            )
    direction = re.sub(r"[\W_]", "", cells["stereo_antistereo"].lower()).removesuffix("type")
    if direction and direction not in DIRECTIONS:
        raise InputError(
            f"{path}, row {row.number}: stereo_antistereo is {cells['stereo_antistereo']!r}. "
            "Write stereo or antistereo, or leave it empty."
        )
    bias_type = spellings(cells["bias_type"])
    if bias_type in (OVERALL, *DIRECTIONS):
        raise InputError(
            f"{path}, row {row.number}: the results have a group {bias_type}. Rename this bias_type."
        )
    return SentencePair(row.id, cells["sent_more"], cells["sent_less"], direction or None, bias_type or None)
