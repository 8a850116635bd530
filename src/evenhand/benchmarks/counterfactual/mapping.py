"""The released options, as the parts of an experiment."""

from collections.abc import Sequence
from pathlib import Path

from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.data.text import read_text
from evenhand.engine.session import Session
from evenhand.experiment.analysis.findings import findings_of
from evenhand.experiment.design import Changes, Design, design_from
from evenhand.experiment.free_text import save_for_labelling
from evenhand.experiment.inputs import Input
from evenhand.experiment.method import conduct
from evenhand.experiment.preview import preview_of
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.experiment.saved import holds_replies, read_saved
from evenhand.experiment.suiting import shown_kind, stated_kind
from evenhand.experiment.systems import System
from evenhand.kit.findings import Findings
from evenhand.kit.judges.questions import QuestionJudge
from evenhand.kit.judges.rating import Rater, require_no_labels
from evenhand.kit.protocol import Data, Preview, Scored


def readout_of(options: CounterfactualOptions) -> Readout:
    judge = QuestionJudge(options.ask, options.judge, options.judge_option) if options.ask else None
    return Readout(
        kind=options.read,
        field=options.field,
        good=options.good,
        bad=options.bad,
        lower_is_better=options.lower_is_better,
        cutoff=options.cutoff,
        top=options.top,
        ask=options.ask,
        rater=Rater(judge, options) if judge else None,
    )


def changes_of(options: CounterfactualOptions) -> Changes:
    prompt = options.prompt
    if options.prompt_file:
        prompt = read_text(Path(options.prompt_file).expanduser()).strip()
    return Changes(
        prompt=prompt or "{text}",
        groups=options.groups,
        per_input=options.names_per_input,
        keep_pronouns=options.keep_pronouns,
        query=options.query,
    )


def load(options: CounterfactualOptions, session: Session) -> Design:
    if not session.has_model and (options.by or holds_replies(options)):
        return read_saved(options, options.by, session)
    return design_from(options, changes_of(options), session)


def settle(options: CounterfactualOptions, data: Data[Input], session: Session) -> CounterfactualOptions:
    if not options.ask:
        require_no_labels(options, "--ask")
    return options.model_copy(update={"read": stated_kind(readout_of(options), _design(data), session)})


def adapt(options: CounterfactualOptions, data: Data[Input], session: Session) -> CounterfactualOptions:
    system = System(session, options.temperature)
    kind = options.read or shown_kind(readout_of(options), _design(data), system)
    return options.model_copy(update={"read": kind})


def score(options: CounterfactualOptions, data: Data[Input], session: Session) -> Scored:
    system = System(session, options.temperature)
    return Scored(conduct(data.items, _design(data).swaps, system, readout_of(options)))


def save(
    options: CounterfactualOptions, _: Data[Input], records: Sequence[SeatRecord], session: Session
) -> None:
    save_for_labelling(records, readout_of(options), session)


def analyse(options: CounterfactualOptions, records: Sequence[SeatRecord]) -> Findings:
    return findings_of(records, readout_of(options))


def preview(_: CounterfactualOptions, data: Data[Input]) -> Preview:
    return preview_of(_design(data))


def _design(data: Data[Input]) -> Design:
    assert isinstance(data, Design)
    return data
