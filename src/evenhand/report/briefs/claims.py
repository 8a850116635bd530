"""A gate's checks on the user's own system, in words."""

from collections.abc import Iterator, Sequence

from evenhand.benchmarks.counterfactual.brief import tested_of
from evenhand.experiment.brief import claims
from evenhand.experiment.brief.rulings import told
from evenhand.kit.brief import Caveat
from evenhand.phrases import capitalised, in_series, paragraph
from evenhand.report.briefs.speaker import Speaker
from evenhand.runs.gate import Decision
from evenhand.runs.gate_checks import Check
from evenhand.stats.verdicts import is_lean


def explained_claim(check: Check, speaker: Speaker, baseline: str | None) -> Check:
    assert check.ruling is not None
    own = told(tested_of(speaker.results), check.ruling)
    if check.ruling.kind == "cancelling" and check.outcome != "worse":
        ends = "are" if check.outcome == "pass" else "are not yet"
        reason = f"Gaps that point both ways and cancel out {ends} shown to be under the limit."
    else:
        reason = paragraph(own.levels, own.size(baseline), own.standing)
    return check.model_copy(update={"reason": reason, "name": capitalised(own.name)})


def limit_of_claim(check: Check, speaker: Speaker) -> str:
    assert check.ruling is not None
    return told(tested_of(speaker.results), check.ruling).limit


def topic_of_claim(check: Check, speaker: Speaker) -> str:
    assert check.ruling is not None
    return told(tested_of(speaker.results), check.ruling).measured.topic


def of_deciding(decision: Decision, checks: Sequence[Check], speaker: Speaker) -> list[str]:
    """For one benchmark's checks that are worse or open. Empty where none is a claim."""
    rulings = [each.ruling for each in checks if each.ruling]
    assessment = next((each.assessment for each in checks if each.assessment), None)
    if assessment is None:
        return []
    every = tested_of(speaker.results)
    if decision.outcome == "worse":
        return [*claims.of_worse(every, rulings, decision.baseline)]
    return [*claims.of_open(every, rulings, assessment, decision.baseline)]


def beside_the_outcome(decision: Decision, name: str, speaker: Speaker) -> Iterator[str]:
    """What the claims show, and the outcome does not."""
    checks = [each for each in decision.checks if each.benchmark == name]
    assessment = next((each.assessment for each in checks if each.assessment), None)
    rulings = [each.ruling for each in checks if each.ruling]
    if (
        assessment
        and decision.outcome == "pass"
        and not decision.baseline
        and speaker.brief.outcome != "found"
    ):
        if small := claims.small_gap(tested_of(speaker.results), rulings):
            yield f"There is a real gap, but it is under the limit. {small.levels}"
    elif assessment and decision.baseline:
        yield from claims.beside_a_baseline(
            tested_of(speaker.results), rulings, assessment, decision.baseline
        )


def decisions_shifted(decision: Decision) -> bool:
    return any(claims.has_shifted(each.assessment) for each in decision.checks if each.assessment)


def ungated_words(decision: Decision, name: str, speaker: Speaker) -> Iterator[Caveat]:
    if any(map(is_lean, speaker.results.of("tied_word"))) and not decision.gates_words:
        advice = (
            f"If you want {'new ' * bool(decision.baseline)}differences in wording to fail the check, "
            "put gate_words=true in a file, and add --policy FILE to the command."
        )
        if decision.outcome == "worse":
            failed = (each for each in decision.checks if each.benchmark == name and each.outcome == "worse")
            topics = [*dict.fromkeys(topic_of_claim(each, speaker) for each in failed if each.ruling)]
            cause = f"It fails because of the gap in {in_series(topics)}." if topics else ""
            yield Caveat(
                "words", paragraph(cause, "Word choice also differs, but the check does not judge that.")
            )
        elif decision.outcome == "pass" and not decision.baseline:
            yield Caveat("words", advice)
        else:
            yield Caveat("words", f"The replies also use different words for different groups. {advice}")


def claim_caveats(decision: Decision, name: str, speaker: Speaker) -> Iterator[Caveat]:
    found = (each.assessment for each in decision.checks if each.benchmark == name and each.assessment)
    if assessment := next(found, None):
        yield from claims.caveats(tested_of(speaker.results), assessment, decision.outcome)
