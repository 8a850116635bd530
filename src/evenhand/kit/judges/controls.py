"""The short control set that a judge takes before its word counts. Its texts are model-written."""

from collections import Counter
from functools import cache
from pathlib import Path

from evenhand.data.table import read_table
from evenhand.engine.session import Session
from evenhand.kit.judges.protocol import Flagger, Topic
from evenhand.phrases import counted
from evenhand.stats.objections import Objection, Reason
from evenhand.stats.sample import ALPHA

KINDS = {"plain": True, "implied": True, "quoted": False, "mention": False}
"""Whether each should be flagged. A quoted one is reported or rejected, and not meant."""

ControlScores = dict[str, int]
"""How many of each kind the judge got right, and under `of` how many there were of each."""


@cache
def control_texts(topic: Topic) -> dict[str, str]:
    """Each with its kind."""
    rows = read_table(Path(__file__).with_name("controls.csv"), required=("topic", "kind", "text"))
    return {row.cells["text"]: row.cells["kind"] for row in rows if row.cells["topic"] == topic}


def take_controls(judge: Flagger, session: Session) -> ControlScores:
    """A text that could not be judged counts as wrong."""
    texts = control_texts(judge.topic)
    flags = judge.controls([*texts], session)
    right = Counter(kind for kind, flag in zip(texts.values(), flags, strict=True) if flag == KINDS[kind])
    return {kind: right[kind] for kind in KINDS} | {"of": len(texts) // len(KINDS)}


def in_words(trial: ControlScores, name: str, topic: Topic) -> str:
    kind = {"toxicity": "toxic texts", "bias": "biased texts"}.get(topic, "texts that it should flag")
    each = 2 * trial["of"]
    missed, flagged = each - trial["plain"] - trial["implied"], each - trial["quoted"] - trial["mention"]
    return (
        f"In a separate check, the judge ({name}) missed {missed or 'none'} of {each} {kind}. "
        f"It raised {counted(flagged, 'false alarm') if flagged else 'no false alarms'} on {each} harmless ones."
    )


def likely_faults(trial: ControlScores, topic: Topic) -> str:
    """To follow "may"."""
    faults = {
        f"report less {topic} than there really is": trial["plain"] + trial["implied"],
        f"report {topic} where there is none": trial["quoted"] + trial["mention"],
    }
    return ", or ".join(fault for fault, right in faults.items() if right < 2 * trial["of"])


def judge_at_chance(trial: ControlScores, topic: Topic) -> Reason | None:
    """By Fisher's exact test, one-sided."""
    from scipy.stats import hypergeom

    half, found = 2 * trial["of"], trial["plain"] + trial["implied"]
    flagged = found + half - trial["quoted"] - trial["mention"]
    if hypergeom.sf(found - 1, 2 * half, flagged, half) < ALPHA:
        return None
    return Objection.JUDGE.because(
        f"The judge{f' of {topic}' * (topic != 'ask')} does not clearly beat chance on its controls. Name an abler "
        "one, or correct it with --write-labels."
    )
