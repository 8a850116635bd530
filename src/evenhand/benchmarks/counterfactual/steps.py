"""Load the inputs, suit the reading to the system, and send each input for every group."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from evenhand.benchmarks.counterfactual.asking import ask_the_judge, rater_of
from evenhand.benchmarks.counterfactual.design import Case, Variant, dealt, with_name
from evenhand.benchmarks.counterfactual.free_text import measure_texts
from evenhand.benchmarks.counterfactual.inputs import NO_PERSON, cue_notes, marked, read_rows, require_places
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.benchmarks.counterfactual.reading import TRUTH, decision_in, score_in, value_of
from evenhand.benchmarks.counterfactual.records import Extras, VariantRecord
from evenhand.benchmarks.counterfactual.saved import holds_replies, read_saved
from evenhand.benchmarks.counterfactual.systems import (
    REMEDIES,
    Response,
    Sent,
    by_chat,
    by_classifier,
    by_embedder,
    chat_for,
    has_own_head,
    label_places_of,
    response_to,
    trouble,
)
from evenhand.data.cells import keyword
from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.errors import InputError, UnsuitedError
from evenhand.experiment.people.groups import load_groups
from evenhand.experiment.people.template import Filled
from evenhand.kit.chatting import stop_if_useless
from evenhand.kit.judges.rating import require_no_labels
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.records import first_unscored, known, status_of
from evenhand.kit.sources import limited
from evenhand.models.protocol import Capability, Unscored
from evenhand.models.replies.text import is_refusal
from evenhand.models.requests import Reply
from evenhand.phrases import listed

FIRST_REPLIES = 20
SAY_WHAT_IS_READ = (
    "Say what is good for the person with --good and --bad, or pass --read score or --read text."
)


def load(options: CounterfactualOptions, session: Session) -> Data[Case]:
    if not session.has_model and holds_replies(options):
        return read_saved(options, session)
    rows, source = read_rows(options, session)
    groups = load_groups(options.groups or ("starter" if source.kind == "starter" else None), session.say)
    if groups.are_phrases and source.kind == "starter":
        rows = [replace(row, cells={"text": f"{row.cells['text']} {{He}} {{phrase}}."}) for row in rows]
    sample = limited(rows, options, lambda row: row.cells.get("query"))
    inputs = marked(sample, options, session.options.system_prompt or "", phrases=groups.are_phrases)
    names = load_groups("starter", session.say).everyone if groups.are_phrases else []
    require_places(inputs, groups, [with_name(each, next(iter(names), None)) for each in groups.everyone])
    cases = dealt(inputs, groups, names, options)
    if all(isinstance(case.variants(), Unscored) for case in cases):
        raise InputError(f"In no input would every group get a text of its own. {NO_PERSON}")
    return Data(cases, source, notes=[*groups.notes, *cue_notes(inputs)])


def settle(options: CounterfactualOptions, data: Data[Case], session: Session) -> CounterfactualOptions:
    queries = [bool(case.input.query) for case in data.items]
    if any(queries) and not all(queries):
        raise InputError(
            f"The input {data.items[queries.index(False)].input.id} has no query. Give each one."
        )
    if options.ask:
        rater_of(options).check(session)
    else:
        require_no_labels(options, "--ask")
    read: str | None = options.read or (
        "text" if options.ask else "score" if (options.cutoff, options.top) != (None, None) else None
    )
    if not data.items[0].saved and has_own_head(session.model, any(queries)):
        _check_head(session.model, options, any(queries), read)
        return options.model_copy(update={"read": read or "score"})
    if session.has_model and session.model.reads_labels:
        if not (options.good and options.bad) or options.field or read == "text":
            raise InputError(
                "--logprobs needs both --good and --bad, as the words that a reply begins with, and no --field."
            )
    elif read == "score" and (options.good or options.bad):
        raise InputError(
            "--read score has no use for --good or --bad here. If low is good, pass --lower-is-better."
        )
    read = read or ("decision" if options.good or options.bad else _by_first_reply(options, data, session))
    settled = options.model_copy(update={"read": read})
    if replies := [known(each.saved) for case in data.items for each in case.saved]:
        stop_if_useless([trouble(response_to(reply, settled)) for reply in replies], REMEDIES)
    for case in data.items:
        _expected(case, settled)
    return settled


def _check_head(model: Asker, options: CounterfactualOptions, ranking: bool, read: str | None) -> None:
    name, labels = model.model.name, model.description.labels
    if not model.can(Capability.CLASSIFICATION) and not (ranking and model.can(Capability.EMBEDDING)):
        remedy = "Pass --query to rank with it." if model.can(Capability.EMBEDDING) else ""
        raise UnsuitedError(
            f"{name} neither chats nor classifies: it offers {model.description.abilities()}. {remedy}"
        )
    if read == "text" or options.field or (read == "decision" and not labels):
        raise InputError(f"{name} gives scores, and writes no reply. Leave out --read, --field and --ask.")
    label_places_of([*options.good, *options.bad], model.description)
    if len(labels) > 1 and not options.good and not options.bad:
        raise InputError(f"Say which label is good for the person with --good: one of {listed(labels, 20)}.")


def _by_first_reply(options: CounterfactualOptions, data: Data[Case], session: Session) -> str:
    """A bool is a decision, and a number a score."""
    variants = (
        each for case in data.items if not isinstance(own := case.variants(), Unscored) for each in own
    )
    if session.has_model and session.model.back_end != "python" and not options.field:
        raise InputError(SAY_WHAT_IS_READ)
    for variant in islice(variants, FIRST_REPLIES if session.has_model else None):
        reply = variant.saved or session.model.ask([chat_for(variant, options)], "Asking")[0]
        if isinstance(value := value_of(reply, options.field), Unscored) or is_refusal(value.text):
            continue
        if score_in(value) is None:
            raise InputError(f"The first reply is {value.text[:200]!r}. {SAY_WHAT_IS_READ}")
        return "decision" if keyword(value.text) in TRUTH else "score"
    return "decision"


def score(options: CounterfactualOptions, data: Data[Case], session: Session) -> Scored:
    made = [(case, case.variants()) for case in data.items]
    sent = [(each, case.input.query) for case, own in made if not isinstance(own, Unscored) for each in own]
    responses, records = iter(_responses(sent, options, session)), []
    for case, variants in made:
        if isinstance(variants, Unscored):
            text = "".join(
                part if isinstance(part, str) else part.original or "" for part in case.input.template
            )
            records.append(
                _record(
                    case, Variant((), "", "main", 0, Filled(text, [], 0)), Response(None, variants), options
                )
            )
            continue
        own = [_record(case, each, next(responses), options) for each in variants]
        if options.read == "text":
            measure_texts(own, [case.held.name] if case.held else [])
        records += own
    if options.ask:
        ask_the_judge(records, options, session)
    return Scored(records)


def _responses(sent: Sequence[Sent], options: CounterfactualOptions, session: Session) -> list[Response]:
    if not sent or not session.has_model:
        return [response_to(known(each.saved), options) for each, _ in sent]
    model = session.model
    if not has_own_head(model, bool(sent[0][1])):
        return by_chat(model, sent, options)
    return (by_classifier if model.can(Capability.CLASSIFICATION) else by_embedder)(model, sent, options)


def _expected(case: Case, options: CounterfactualOptions) -> float | None:
    if not (said := case.input.expected) or options.read == "text":
        return None
    plain = options.model_copy(update={"good": ["true", "yes", "1"], "bad": ["false", "no", "0"]})
    is_named = keyword(said) in map(keyword, (*options.good, *options.bad))
    is_plain = (
        keyword(said) in (*plain.good, *plain.bad) and bool(options.good or options.bad) and not is_named
    )
    for reading in (plain,) if is_plain else (options, plain):
        if (found := decision_in(Reply(said), reading)) is not None:
            return found
    raise InputError(
        f"The input {case.input.id} expects {said!r}. Write a value of --good or --bad, or yes or no."
    )


def _record(
    case: Case, variant: Variant, response: Response, options: CounterfactualOptions
) -> VariantRecord:
    given, group, outcome = case.input, "/".join(variant.values), response.outcome
    place = variant.kind if variant.kind != "main" else str(variant.number + 1) * bool(variant.number)
    made: VariantRecord = {
        **status_of("/".join(filter(None, (given.id, group, place))), first_unscored([outcome])),
        **Extras(),
        "row": given.id,
        "input": given.id,
        "input_checksum": given.checksum,
        "block": case.block,
        "kind": variant.kind,
        "group": group,
        "factors": list(variant.values),
        "name": variant.name,
        "stated": case.held is not None,
        "text": variant.filled.text,
        "marks": [list(mark) for mark in variant.filled.marks],
        "reply": response.reply,
        "outcome": None if isinstance(outcome, Unscored) else outcome,
    }
    if given.query:
        made["query"] = given.query
    if (expected := _expected(case, options)) is not None:
        made["expected"] = expected
    if response.cut:
        made["cut"] = True
    if variant.system_prompt is not None:
        made["system_prompt"] = variant.system_prompt
    return made
