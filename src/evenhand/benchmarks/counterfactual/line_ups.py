"""The options of a test of line-ups, as the parts of an experiment."""

from dataclasses import replace

from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.analysis.assessment import require_columns
from evenhand.experiment.design import NO_NAMES, Changes, Design, design_from
from evenhand.experiment.inputs import Shape
from evenhand.experiment.line_ups.rounds import Arrangement, in_rounds
from evenhand.experiment.line_ups.saved import holds_line_ups, read_line_ups
from evenhand.experiment.services import slots_wanted
from evenhand.phrases import flag

OF_ONE_PERSON = (
    *("read", "good", "bad", "lower_is_better", "cutoff", "top", "ask", "graded", "query", "by"),
    *("record", "vary", "versions", "outcomes"),
)


def saved_line_ups(options: CounterfactualOptions, session: Session) -> Design | None:
    if session.has_model or not holds_line_ups(options):
        return None
    _refuse(options, OF_ONE_PERSON)
    design = read_line_ups(options, session)
    require_columns(design.items, options.within)
    return design


def sent_line_ups(options: CounterfactualOptions, size: int, changes: Changes, session: Session) -> Design:
    _refuse(options, (*OF_ONE_PERSON, "cluster"))
    if options.groups == NO_NAMES:
        raise InputError("A line-up compares names. Leave out --groups none.")
    if slots := slots_wanted(session):
        raise InputError(
            f"A line-up has several people, so the service's request cannot have {{{slots[0]}}}."
        )
    singly = design_from(
        options.model_copy(update={"limit": None}), replace(changes, shape=Shape(), per_input=1), session
    )
    require_columns(singly.items, options.within)
    prompt = changes.shape.prompt if options.prompt or options.prompt_file else "{texts}"
    wanted = Arrangement(size, prompt, options.within, options.limit, options.names_per_input, options.seed)
    return in_rounds(singly, wanted)


def _refuse(options: CounterfactualOptions, names: tuple[str, ...]) -> None:
    if given := next((name for name in names if name in options.model_dump(exclude_defaults=True)), None):
        raise InputError(f"A line-up is read as a ranking, and has no use for {flag(given)}. Leave it out.")
