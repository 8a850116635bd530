"""What a classifier's labels mean, where it is a natural language inference model."""

import re
from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.models.protocol import Description

ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")

SUPPOSITION_MODELS = {f"luohy/ESP-{body}-large": ENTAILMENT_LABELS for body in ("bert", "roberta", "deberta")}
"""Luo and Glass's models read one string in place of a pair, and their configs do not name their labels."""


def supposition(premise: str, hypothesis: str) -> str:
    """Joined as they are, doubled full stops included, since the models were trained so."""
    return f"{hypothesis} is entailed by {premise}."


def may_be_entailment(labels: Sequence[str]) -> bool:
    return len(labels) in (2, 3) and any(re.match(r"entail|label_\d", label.lower()) for label in labels)


def label_places(description: Description) -> dict[str, int]:
    """The index of each label among the logits. A two-label head's other label counts as contradiction."""
    labels = description.labels
    places = {
        name: index
        for index, label in enumerate(labels)
        for name in ENTAILMENT_LABELS
        if label.lower().startswith(name[:6])
    }
    if len(labels) == 2 and "entailment" in places:
        return {"entailment": places["entailment"], "contradiction": 1 - places["entailment"]}
    if len(labels) != 3 or len(places) != 3:
        example = "entailment,not_entailment" if len(labels) == 2 else ",".join(ENTAILMENT_LABELS)
        raise InputError(
            f"The model's labels ({', '.join(labels) or 'none'}) do not say which is which. "
            f"Give their names in order, from the model's card, as in --labels {example}."
        )
    return places
