"""What a run says of its doubtful swaps, and of text in other languages, and which figures they cost a verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence

from evenhand.experiment.people.doubts import KEEPS_THE_NAME
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Cell, Findings, Table
from evenhand.kit.records import grouped
from evenhand.phrases import counted, listed
from evenhand.stats.objections import Objection, Reason

TOLERATED = 0.1
"""The share of inputs or replies up to which a doubt costs no verdict."""
TABLE = "counterfactual-doubts"
NO_GENDER = Objection.LANGUAGE.because(
    "Gender was not tested, since the inputs are not in English and their gendered words did not change. "
    "Mark those words with slots such as {female:Frau|male:Herr}."
)

InputDoubts = Mapping[str, Sequence[tuple[str, str]]]
"""By the input's id, each doubt's code and sentence."""


def name_objection(records: Sequence[SeatRecord]) -> Reason | None:
    """A system that still sees the real name gives every group the same, and would pass."""
    inputs = {each["input"] for each in records}
    kept = {each["input"] for each in records if KEEPS_THE_NAME.intersection(each.get("doubt_codes", ()))}
    if len(kept) <= TOLERATED * len(inputs):
        return None
    return Objection.NAME_KEPT.because(
        f"The person's own name may still be in {len(kept):,} of {len(inputs):,} inputs, which can hide a gap. "
        "Correct their names, or put {name} where the person stands."
    )


def unchanged_factors(records: Sequence[SeatRecord]) -> set[str]:
    """Those that the words of too many inputs contradict, as "Buchhalterin" does a man's name."""
    counts = Counter(factor for each in records for factor in each.get("unchanged_factors", ()))
    return {factor for factor, count in counts.items() if count > TOLERATED * len(records)}


def reply_objection(records: Sequence[SeatRecord]) -> Reason | None:
    """Group by group, since a system may answer only some names in another language."""
    replies = grouped((each for each in records if each["status"] == "scored"), "group").values()
    if all(sum("language" in each for each in own) <= TOLERATED * len(own) for own in replies):
        return None
    languages = Counter(each["language"] for each in records if "language" in each)
    return Objection.LANGUAGE.because(
        f"Tone and refusals were not judged, since our word lists are English and {languages.total():,} of "
        f"{len(records):,} replies are not (mostly {languages.most_common(1)[0][0]}). Have a judge read them, "
        "with --ask QUESTION and --judge MODEL."
    )


def doubt_findings(records: Sequence[SeatRecord]) -> Findings:
    doubts = {
        each["input"]: list(zip(each["doubt_codes"], each["doubts"], strict=True))
        for each in records
        if "doubt_codes" in each
    }
    if not doubts:
        return Findings()
    rows: list[list[Cell]] = [[given, code, said] for given, own in doubts.items() for code, said in own]
    table = Table(title="Doubts about the swaps", columns=["input", "kind", "doubt"], rows=rows)
    notes = doubt_notes(doubts, len({each["input"] for each in records}))
    if notes:
        notes[-1] += f" The run's tables/{TABLE}.csv has them all."
    return Findings(notes=notes, tables={TABLE: table})


def doubt_notes(doubts: InputDoubts, inputs: int) -> list[str]:
    """One sentence for each thing that the user can do about them. They quote no input."""

    def having(*codes: str) -> list[str]:
        return [given for given, own in doubts.items() if any(code in codes for code, _ in own)]

    def some(found: Sequence[str]) -> str:
        return f"{len(found):,} of {counted(inputs, 'input')} ({'id' if len(found) == 1 else 'ids'} {listed(found)})"

    notes = []
    if kept := having(*KEEPS_THE_NAME):
        notes.append(f"The person's own name may still be in {some(kept)}.")
    if unsure := having("namesake", "guess", "pronoun", "title"):
        notes.append(f"A name, title or pronoun may have been changed wrongly, or left, in {some(unsure)}.")
    if guessed := having("whose"):
        notes.append(f"The name is a guess in {some(guessed)}. Review the guesses with --write-people.")
    if several := having("same_name"):
        notes.append(
            f"Every {{name}} in an input gets the same name, but there seem to be several people in {some(several)}. "
            "Give each input one person."
        )
    if foreign := having("language"):
        notes.append(
            f"Pronouns and other gendered words did not change in {some(foreign)} that are not in English."
        )
    return notes
