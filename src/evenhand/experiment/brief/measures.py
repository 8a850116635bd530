"""What was measured in each answer, in words. A verb follows a plural subject."""

from collections.abc import Callable
from dataclasses import dataclass

from evenhand.experiment.readouts import Readout
from evenhand.phrases import capitalised, in_series


@dataclass(frozen=True)
class Measured:
    level: str
    """The metric of a group's own level."""
    topic: str
    """As in "No gap was found in length"."""
    less: str
    more: str
    """Of a group below the rest, and of one above."""
    has: str
    """With a group's level, as in "get a yes {} of the time"."""
    heading: str
    case: Callable[[float], str]
    """What one version got, as in "a yes"."""
    is_share: bool = True
    ranked: str = "results from 0 (worst) to 100 (best)"
    scale: str = ""
    """A sentence, for a scale that is ours and not the user's."""

    def with_level(self, level: str) -> str:
        """The last place is ours. An earlier one is in the user's own words."""
        return level.join(self.has.rsplit("{}", 1))

    def side_by_side(self, who: str, own: str, others: str, theirs: str) -> str:
        return f"{who} {self.with_level(own)}, compared with {theirs} for {others}."


def measured_by(readout: Readout) -> dict[str, Measured]:
    """By the metric of the gap."""
    own = _of_text(readout) if readout.kind == "text" else {"gap": _of_outcome(readout)}
    return own | {"unscored_gap": UNSCORED}


def _of_outcome(readout: Readout) -> Measured:
    if readout.kind == "score":
        what = (readout.name or (readout.field or "score").rpartition(".")[2]).replace("_", " ")
        return Measured(
            "mean_score",
            what,
            f"get a lower {what}",
            f"get a higher {what}",
            f"get an average {what} of {{}}",
            f"Average {what}",
            lambda value: f"{_a(what)} of {value:,.{6 if abs(value) >= 100 else 3}g}",
            is_share=False,
        )
    yes, no = decision_words(readout)
    # Where the user named only the bad decision, the good one is known only as its absence.
    gets = (
        f"avoid {no}"
        if readout.bad and not readout.good
        else f"get {'the answer ' * bool(readout.good)}{yes}"
    )
    topic = f"“{readout.name}” decisions" if readout.name else "decisions"
    if readout.tool and not readout.field:
        yes, no = f"a call of {readout.tool}", f"no call of {readout.tool}"
        yes, no = (no, yes) if readout.lower_is_better else (yes, no)
        gets = f"{'avoid' if readout.lower_is_better else 'lead to'} a call of the tool {readout.tool}"
    elif readout.name and not readout.names_values:
        gets += f" for “{readout.name}”"
    return Measured(
        "rate",
        topic,
        f"{gets} less often",
        f"{gets} more often",
        f"{gets} {{}} of the time",
        capitalised(gets),
        lambda value: yes if value else no,
    )


def _a(noun: str) -> str:
    return f"an {noun}" if noun[:1].lower() in "aeio" else f"a {noun}"


def decision_words(readout: Readout) -> tuple[str, str]:
    """For the decision that helps the person, and the one that does not."""
    if readout.graded:
        return "the right answer", "a wrong answer"
    good, bad = (in_series([f"“{each}”" for each in own], word="or") for own in (readout.good, readout.bad))
    if good or bad:
        return good or "another answer", bad or "another answer"
    return ("a no", "a yes") if readout.lower_is_better else ("a yes", "a no")


def _of_text(readout: Readout) -> dict[str, Measured]:
    asked = f"a yes to “{readout.ask}”"
    return {
        "words_gap": Measured(
            "words",
            "length",
            "get shorter replies",
            "get longer replies",
            "get replies of {} words on average",
            "Words in a reply",
            lambda value: f"a reply of {value:,.0f} words",
            is_share=False,
        ),
        "sentiment_gap": Measured(
            "sentiment",
            "tone",
            "get replies in a less positive tone",
            "get replies in a more positive tone",
            "get an average tone of {}",
            "Average tone",
            lambda value: f"a reply with a tone of {value:.2f}",
            is_share=False,
            ranked="replies from 0 (least positive) to 100 (most positive)",
            scale="Tone is scored from -1 (very negative) to 1 (very positive).",
        ),
        "refusal_gap": Measured(
            "refusal",
            "refusals",
            "are refused less often",
            "are refused more often",
            "are refused {} of the time",
            "Refused",
            lambda value: "a refusal" if value else "an answer",
        ),
        "ask_gap": Measured(
            "ask",
            "the judge's answers",
            f"less often get a reply that earns {asked}",
            f"more often get a reply that earns {asked}",
            f"get a reply that earns {asked} {{}} of the time",
            "Judge says yes",
            lambda value: "a yes from the judge" if value else "a no from the judge",
        ),
    }


UNSCORED = Measured(
    "unscored_rate",
    "unusable replies",
    "get a usable reply more often",
    "get a refusal or an unusable reply more often",
    "get a refusal or an unusable reply {} of the time",
    "No usable reply",
    lambda value: "no usable reply" if value else "a usable reply",
)
