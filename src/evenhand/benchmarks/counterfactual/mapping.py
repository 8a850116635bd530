"""The released options, as the parts of an experiment."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evenhand.benchmarks.counterfactual.line_ups import saved_line_ups, sent_line_ups
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.benchmarks.counterfactual.outcomes import OutcomeOptions
from evenhand.benchmarks.counterfactual.unused import unused_options
from evenhand.data.text import read_text
from evenhand.engine.session import Session
from evenhand.experiment.analysis.assessment import Demands, Observations, require_columns, slice_findings
from evenhand.experiment.analysis.findings import findings_of
from evenhand.experiment.design import Changes, Design, design_from
from evenhand.experiment.free_text import save_for_labelling
from evenhand.experiment.inputs import Input, Shape
from evenhand.experiment.line_ups.answers import RankingObservations, Rankings
from evenhand.experiment.line_ups.findings import line_up_findings
from evenhand.experiment.line_ups.method import has_line_ups, rank, require_a_ranker
from evenhand.experiment.line_ups.preview import preview_of_line_ups
from evenhand.experiment.method import conduct
from evenhand.experiment.preview import preview_of
from evenhand.experiment.readouts import ReadAs, Readout
from evenhand.experiment.records import SeatRecord
from evenhand.experiment.saved import holds_replies, read_saved
from evenhand.experiment.suiting import shown_kind, stated_kind
from evenhand.experiment.systems import System
from evenhand.kit.findings import Findings
from evenhand.kit.judges.questions import QuestionJudge
from evenhand.kit.judges.rating import Rater, require_no_labels
from evenhand.kit.language import Language, language_named
from evenhand.kit.protocol import Data, Preview, Scored


def readouts_of(options: CounterfactualOptions) -> list[Readout]:
    def readout(name: str, stated: CounterfactualOptions | OutcomeOptions) -> Readout:
        judge = QuestionJudge(stated.ask, options.judge, options.judge_option) if stated.ask else None
        return Readout(
            name=name,
            kind=stated.read,
            field=stated.field,
            good=stated.good,
            bad=stated.bad,
            lower_is_better=stated.lower_is_better,
            cutoff=stated.cutoff,
            top=options.top,
            margin=stated.margin,
            temperature=options.temperature,
            ask=stated.ask,
            rater=Rater(judge, options) if judge else None,
            language=_language(options),
        )

    named = [
        replace(readout(name, each), tool=each.tool, missing=each.missing, has_expected=not at)
        for at, (name, each) in enumerate(options.outcomes.items())
    ]
    return named or [replace(readout("", options), graded=options.graded)]


def _language(options: CounterfactualOptions) -> Language | None:
    return language_named(options.language) if options.language else None


def changes_of(options: CounterfactualOptions) -> Changes:
    prompt = options.prompt
    if options.prompt_file:
        prompt = read_text(Path(options.prompt_file).expanduser()).strip()
    return Changes(
        shape=Shape(prompt or "{text}", options.record, options.versions),
        groups=options.groups,
        per_input=options.names_per_input,
        keep_pronouns=options.keep_pronouns,
        query=options.query,
        vary=options.vary,
        language=_language(options),
        people=options.people,
        write_people=options.write_people,
    )


def observations_of(options: CounterfactualOptions, records: Sequence[Any]) -> Observations:
    if has_line_ups(records):
        return RankingObservations(records, readouts_of(options), options.seed, options.within)
    return Observations(records, readouts_of(options), options.seed)


def demands_of(options: CounterfactualOptions) -> Demands:
    return Demands(options.within)


def load(options: CounterfactualOptions, session: Session) -> Design:
    design = _read(options, session)
    return replace(design, notes=[*design.notes, *unused_options(options, session, is_saved=design.is_saved)])


def _read(options: CounterfactualOptions, session: Session) -> Design:
    if saved := saved_line_ups(options, session):
        return saved
    if options.line_up:
        return sent_line_ups(options, options.line_up, changes_of(options), session)
    if not session.has_model and (options.by or holds_replies(options)):
        design = read_saved(options, options.by, session)
    else:
        design = design_from(options, changes_of(options), session)
    require_columns(design.items, options.within)
    return design


def settle(options: CounterfactualOptions, data: Data[Input], session: Session) -> CounterfactualOptions:
    if not options.ask:
        require_no_labels(options, "--ask")
    if _design(data).has_line_ups:
        require_a_ranker(_design(data), session)
        return options
    return _with_kinds(options, lambda each: stated_kind(each, _design(data), session))


def adapt(options: CounterfactualOptions, data: Data[Input], session: Session) -> CounterfactualOptions:
    if _design(data).has_line_ups:
        return options
    system = System(session, options.temperature)
    return _with_kinds(
        options, lambda each: each.kind or shown_kind(each, readouts_of(options), _design(data), system)
    )


def _with_kinds(
    options: CounterfactualOptions, kind_of: Callable[[Readout], ReadAs | None]
) -> CounterfactualOptions:
    kinds = {each.name: {"read": kind_of(each)} for each in readouts_of(options)}
    outcomes = {name: each.model_copy(update=kinds[name]) for name, each in options.outcomes.items()}
    return options.model_copy(update={"outcomes": outcomes} if outcomes else kinds[""])


def score(options: CounterfactualOptions, data: Data[Input], session: Session) -> Scored:
    system = System(session, options.temperature)
    if _design(data).has_line_ups:
        return Scored(rank(_design(data), system, readouts_of(options)[0]))
    return Scored(conduct(data.items, _design(data).swaps, system, readouts_of(options)))


def save(
    options: CounterfactualOptions, _: Data[Input], records: Sequence[SeatRecord], session: Session
) -> None:
    save_for_labelling(records, readouts_of(options)[0], session)


def analyse(options: CounterfactualOptions, records: Sequence[Any]) -> Findings:
    if has_line_ups(records):
        return line_up_findings(Rankings(records, readouts_of(options)[0], options.within))
    return findings_of(records, readouts_of(options)) + slice_findings(observations_of(options, records))


def preview(_: CounterfactualOptions, data: Data[Input]) -> Preview:
    design = _design(data)
    return preview_of_line_ups(design) if design.has_line_ups else preview_of(design)


def _design(data: Data[Input]) -> Design:
    assert isinstance(data, Design)
    return data
