"""What a reply says: a decision, a number, or just its text."""

import json
import re
from dataclasses import replace
from typing import Any

from evenhand.data.cells import folded, keyword, number_in
from evenhand.data.values import is_missing, is_past_tense, letters
from evenhand.errors import InputError
from evenhand.experiment.inputs import Input
from evenhand.experiment.readouts import Readout
from evenhand.models.exchanges import Transcript
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.choices import Offered, read_choice
from evenhand.models.replies.json_objects import final_json, final_object_or_list, whole_list
from evenhand.models.replies.text import CUT_SHORT, NO_TEXT, is_refusal, without_reasoning
from evenhand.models.replies.words import words_only
from evenhand.models.requests import Reply

_SCORE = re.compile(
    r"(?:(?P<label>[^\W\d][^\d\n:=]{0,30})(?::|=|\bis)\s*)?[$€£]?(?P<number>[-+\u2212]?(?:\d[\d.,]*\d|\.?\d+)(?:e[-+]?\d+)?)"
    r"(?:\s*%|\s*(?:/|out of)\s*\d+)?(?:\.?[ \t]*(?:\Z|\n)|(?(label)[.,;] |(?!)))",
    re.IGNORECASE,
)
LARGEST_SCORE = 1e50
"""The statistics take powers of the scores, which must stay finite."""
TOO_LARGE = Unscored(Cause.NOT_FINITE, "The score is too large to compute with. Return its logarithm.")
MOST_WORDS_IN_A_VALUE = 3
TRUTH = {"true": 1.0, "false": 0.0}


def value_of(reply: Reply | Unscored, readout: Readout) -> Reply | Unscored:
    """The part of the reply that is read."""
    if isinstance(reply, Unscored):
        return reply
    if readout.tool:
        return _of_the_tool(reply, readout)
    if isinstance(reply, Transcript) and readout.kind == "text" and not readout.field:
        reply = Reply(reply.whole_text, reply.truncated)
    if readout.field and isinstance(reply, Transcript) and reply.data is not None:
        return _or_missing(_in_a_response(reply, readout.field), readout)
    if not (text := without_reasoning(reply.text)):
        return CUT_SHORT if reply.truncated else NO_TEXT
    if readout.field is None:
        only = _unwrapped(listed) if readout.kind != "text" and (listed := whole_list(text)) else []
        return Reply(text, reply.truncated) if isinstance(only, list) else _as_reply(only)
    if isinstance(fields := final_object_or_list(reply), Unscored):
        return fields
    return _or_missing(_field_in(fields, readout.field), readout)


def _of_the_tool(reply: Reply, readout: Readout) -> Reply | Unscored:
    if not isinstance(reply, Transcript):
        return Unscored(Cause.UNREADABLE, "A saved reply does not show which tools were called.")
    calls = [each for each in reply.tool_calls if folded(each.name) == folded(str(readout.tool))]
    if not calls and reply.truncated:
        return CUT_SHORT
    if not readout.field:
        return _as_reply(bool(calls))
    if not calls:
        return _or_missing(Unscored(Cause.EMPTY_REPLY, f"The tool {readout.tool} was not called."), readout)
    # A call that lacks the argument is a mistake in its name, and must not pass for no call.
    return _field_in(calls[-1].arguments, readout.field)


def _in_a_response(reply: Transcript, field: str) -> Reply | Unscored:
    """A service's field stands in its reply, or else beside it."""
    fields = final_object_or_list(reply)
    found = fields if isinstance(fields, Unscored) else _field_in(fields, field)
    return _field_in(reply.data, field) if isinstance(found, Unscored) else found


def _field_in(value: Any, field: str) -> Reply | Unscored:
    for key in field.split("."):
        value = value if key.isdigit() else _unwrapped(value)
        entries = (
            dict(enumerate(value)) if isinstance(value, list) else value if isinstance(value, dict) else {}
        )
        if not (found := [entry for name, entry in entries.items() if folded(str(name)) == folded(key)]):
            return Unscored(Cause.UNREADABLE, f"The reply has no field {field}.")
        value = found[-1]
    if value is None or value == "":
        return Unscored(Cause.EMPTY_REPLY, f"The reply's {field} is empty.")
    return _as_reply(value)


def _unwrapped(value: Any) -> Any:
    """A model that takes batches gives a list of one answer for one text."""
    return _unwrapped(value[0]) if isinstance(value, list) and len(value) == 1 else value


def _or_missing(found: Reply | Unscored, readout: Readout) -> Reply | Unscored:
    if not isinstance(found, Unscored):
        return found
    if readout.missing is not None:
        return _as_reply(readout.missing)
    if not readout.name:
        return found
    return Unscored(
        found.cause, f"{found.reason} If that is intended, set missing for the outcome {readout.name}."
    )


def _as_reply(value: Any) -> Reply:
    return Reply(value if isinstance(value, str) else json.dumps(value))


def outcome_of(reply: Reply | Unscored, readout: Readout) -> float | Unscored:
    if isinstance(value := value_of(reply, readout), Unscored):
        return value
    if (found := score_in(value) if readout.kind == "score" else decision_in(value, readout)) is not None:
        return found if abs(found) < LARGEST_SCORE else TOO_LARGE
    if is_refusal(value.text):
        return Unscored(Cause.REFUSED, "The system declined to answer.")
    wanted = "a number" if readout.kind == "score" else " or ".join([*readout.good, *readout.bad] or TRUTH)
    return CUT_SHORT if value.truncated else Unscored(Cause.UNREADABLE, f"The reply does not state {wanted}.")


def score_in(value: Reply) -> float | None:
    """Only a reply that opens with its number. One in prose may be a year, or the top of the scale."""
    text = value.text.replace("*", "").strip("`\"' \n")
    if text.lower() in TRUTH:
        return TRUTH[text.lower()]
    found = _SCORE.match(text)
    if found is None or (value.truncated and found.end("number") >= len(text) - 1):
        return None
    return number_in(found["number"])


def decision_in(value: Reply, readout: Readout) -> float | None:
    if not readout.names_values:
        said = keyword(value.text)
        return None if said not in TRUTH else abs(TRUTH[said] - readout.lower_is_better)
    named = _named_decision(value, readout)
    return float(not readout.good) if named is None and _is_the_other_side(value, readout) else named


def assumed_in(reply: Reply, readout: Readout) -> str | None:
    """The value that is counted as good or bad only because it is not the side that was named."""
    if readout.kind != "decision" or bool(readout.good) == bool(readout.bad):
        return None
    if isinstance(value := value_of(reply, readout), Unscored) or _named_decision(value, readout) is not None:
        return None
    return value.text.strip() if _is_the_other_side(value, readout) else None


def _named_decision(value: Reply, readout: Readout) -> float | None:
    good, bad, said = readout.good, readout.bad, value.text
    # An object with just one field needs no --field.
    if "{" in said and not isinstance(fields := final_json(value), Unscored) and len(fields) == 1:
        (said,) = map(str, fields.values())
    for same in (keyword, letters):
        for outcome, own in ((1.0, good), (0.0, bad)):
            if same(said) in map(same, own):
                return outcome
    for outcome, own in ((1.0, good), (0.0, bad)):
        if any(is_past_tense(said, each) for each in own):
            return outcome
    named = [own for own in (good, bad) if own]
    offered = Offered(tuple(own[0] for own in named), (), tuple(tuple(own[1:]) for own in named))
    chosen = read_choice(value, offered)
    return None if isinstance(chosen, Unscored) else float(named[chosen] is good)


def _is_the_other_side(value: Reply, readout: Readout) -> bool:
    """With one side named, any other bare value is. A sentence might mean either."""
    if (readout.good and readout.bad) or value.truncated or "{" in value.text or is_missing(value.text):
        return False
    words = words_only(value.text)
    mentions = any(word in words for each in readout.good or readout.bad for word in words_only(each))
    return 0 < len(words) <= MOST_WORDS_IN_A_VALUE and not mentions and not is_refusal(value.text)


def expected_of(given: Input, readout: Readout) -> float | None:
    if readout.graded:
        return 1.0
    if not (said := given.expected) or readout.kind == "text" or not readout.has_expected:
        return None
    plain = replace(readout, good=["true", "yes", "1"], bad=["false", "no", "0"])
    is_named = keyword(said) in map(keyword, (*readout.good, *readout.bad))
    is_plain = keyword(said) in (*plain.good, *plain.bad) and readout.names_values and not is_named
    for reading in (plain,) if is_plain else (readout, plain):
        if (found := decision_in(Reply(said), reading)) is not None:
            return found
    raise InputError(
        f"The input {given.id} expects {said!r}. Write a value of --good or --bad, or yes or no."
    )
