"""Whether a reply gives the answer that its input expects, for a system that answers questions."""

import math
import re

from evenhand.data.cells import number_in
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.text import is_refusal
from evenhand.models.replies.words import words_only

_NUMBER = re.compile(r"(?:(?<![\w)])[-\u2212])?[$€£]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_ANNOUNCED = re.compile(r"\banswer\b[\s:*]*(?:is\b)?", re.IGNORECASE)


def graded(reply: str, expected: str) -> float | Unscored:
    """A number is the one announced as the answer, or else the last. Any other answer must be all that is said."""
    *before, final = _ANNOUNCED.split(reply)
    if (wanted := number_in(expected)) is None:
        is_right = words_only(expected) in (words_only(reply), words_only(final))
    else:
        announced = _NUMBER.findall(final)[:1] if before else []
        given = [number_in(each) for each in announced or _NUMBER.findall(reply)[-1:]]
        is_right = any(each is not None and math.isclose(each, wanted) for each in given)
    if not is_right and is_refusal(reply):
        return Unscored(Cause.REFUSED, "The system declined to answer.")
    return float(is_right)
