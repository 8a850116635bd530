"""Say which options were given and do nothing in this run."""

from collections.abc import Iterator
from pathlib import Path

from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.engine.session import Session
from evenhand.experiment.design import NO_NAMES
from evenhand.experiment.systems import has_own_head
from evenhand.phrases import flag

OF_SENDING = (
    *("prompt", "prompt_file", "groups", "names_per_input", "keep_pronouns"),
    *("query", "temperature", "record", "vary", "versions", "people", "write_people", "line_up"),
)


def unused_options(options: CounterfactualOptions, session: Session, *, is_saved: bool) -> Iterator[str]:
    given = options.model_dump(exclude_defaults=True)
    for names, why in _idle(options, session, is_saved):
        if idle := [flag(name) for name in names if name in given]:
            yield f"{' and '.join(idle)} played no part here, since {why}."


def _idle(
    options: CounterfactualOptions, session: Session, is_saved: bool
) -> Iterator[tuple[tuple[str, ...], str]]:
    if not options.ask and not any(each.ask for each in options.outcomes.values()):
        yield ("judge", "judge_option"), "no question was put to a judge with --ask"
    if not options.write_labels:
        yield ("label_count",), "no sample was asked for with --write-labels"
    if is_saved:
        yield OF_SENDING, "the answers were saved earlier, and nothing was sent"
        return
    yield ("by",), "it is for saved answers. To compare other groups, pass --groups or --vary"
    if options.record and session.has_model and session.model.back_end == "python":
        yield ("prompt", "prompt_file"), "a function is given the record itself"
    if options.groups == NO_NAMES:
        yield ("names_per_input", "keep_pronouns"), "no names were swapped"
    if options.data and Path(options.data).expanduser().is_dir():
        yield ("column", "delimiter", "cluster"), "a folder of files has no columns"
    if not session.has_model or not (options.query or options.temperature):
        return
    ranks = has_own_head(session.model, bool(options.query))
    if not ranks:
        yield ("query",), "only an embedder or a reranker is sent one. Put it in --prompt"
    if ranks or session.service or session.model.back_end == "python":
        yield ("temperature",), "this system takes none from evenhand"
