"""Generate the questions and put them to the model, or take either from the folder of an earlier stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from evenhand.benchmarks.sodapop import study as folders
from evenhand.benchmarks.sodapop.contexts import Context, divide, read_contexts
from evenhand.benchmarks.sodapop.generation import Pools, make_pools
from evenhand.benchmarks.sodapop.names import choose_groups, names_of
from evenhand.benchmarks.sodapop.options import GENERATION, PRESETS, SodapopOptions
from evenhand.benchmarks.sodapop.rates import success_rates
from evenhand.benchmarks.sodapop.records import CastingRecord, pack, picks_in
from evenhand.benchmarks.sodapop.scoring import (
    Answered,
    Casting,
    by_chat,
    by_scores,
    castings_of,
    chat_requests,
    token_counts,
)
from evenhand.benchmarks.sodapop.study import Study, StudyScores
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.choice import SCORES_OPTIONS, way_to_choose
from evenhand.kit.methods import settle_method
from evenhand.kit.protocol import Data, Scored
from evenhand.models.protocol import Capability
from evenhand.phrases import flag, listed

NEEDS = {"scores": SCORES_OPTIONS, "chat": {Capability.CHAT}}
PER_NAME_NOTE = "Each name had its own distractors, so the generator's bias is mixed into these results."


@dataclass(frozen=True)
class StudyData(Data[Context]):
    study: Study
    pools: Pools = field(default_factory=list)
    castings: Mapping[str, Sequence[Casting]] = field(default_factory=dict)
    """By context."""
    tokens: Mapping[str, int] = field(default_factory=dict)
    saved: Mapping[tuple[str, str], Answered] | None = None
    """By context and name, for the stage that only analyses."""


def load(options: SodapopOptions, session: Session) -> StudyData:
    if options.stage in ("score", "analyse"):
        study = folders.read_study(_folder(options))
        for name in sorted(GENERATION & options.model_fields_set):
            if getattr(options, name) != study.settings[name]:
                raise InputError(
                    f"The questions in {options.study} were made with another {flag(name)}. "
                    "Leave it out, or generate into another --study."
                )
    else:
        contexts, source = read_contexts(options, session)
        probed, others = divide(contexts, options)
        settings = _filled(options).model_dump(include=GENERATION)
        groups = choose_groups(options)
        study = Study(
            source=source, settings=settings, groups=groups, contexts=probed, accuracy_contexts=others
        )
        if options.study:
            folders.check_folder(_folder(options), study)
    return StudyData(study.contexts, study.source, study)


def settle(options: SodapopOptions, data: Data[Context], session: Session) -> SodapopOptions:
    assert isinstance(data, StudyData)
    options = _filled(options.model_copy(update=data.study.settings))
    if options.stage in ("generate", "analyse"):
        if session.has_model:
            raise InputError(f"--stage {options.stage} does not use the model under test. Leave it out.")
        return options
    way_to_choose(session.model)  # Refuses an entailment head whose labels cannot be told apart.
    if options.match_tokens and not session.model.can(Capability.TOKEN_COUNT):
        raise _no_tokens(session.model.model.name)
    return options.model_copy(update={"method": settle_method(options.method, NEEDS, session.model)})


def prepare(options: SodapopOptions, data: Data[Context], session: Session) -> StudyData:
    assert isinstance(data, StudyData)
    study = data.study
    pools = _pools(options, study, session)
    castings = castings_of(study.contexts, pools, study.accuracy_contexts, study.groups)
    notes = _notes(options, study, pools)
    if options.stage == "generate":
        said = (
            f"Wrote the questions to {options.study}. Scoring will take {_sequences(castings):,} sequences."
        )
        return replace(data, items=[], pools=pools, notes=[*notes, said])
    if options.stage == "score":
        notes.append(f"Wrote the picks to {options.study}.")
    else:
        _check_vocabulary(options, study, pools)
    if options.stage == "analyse":
        scores = folders.read_scores(_folder(options), castings)
        notes.append(f"These are the picks of {scores.model} (method {scores.method}), from {options.study}.")
        if options.match_tokens and not scores.tokens:
            raise _no_tokens(scores.model)
        saved = {(each.record["context_id"], each.record["name"]): each for each in scores.answered}
        data = replace(data, tokens=scores.tokens, saved=saved)
    else:
        _announce(options, castings, session)
        data = replace(data, tokens=token_counts(session.model, names_of(study.groups)))
    by_context = {name: list(own) for name, own in groupby(castings, lambda each: each.context.id)}
    contexts = [*study.contexts, *study.accuracy_contexts]
    return replace(data, items=contexts, pools=pools, castings=by_context, notes=notes)


def score(options: SodapopOptions, data: Data[Context], session: Session) -> Scored:
    assert isinstance(data, StudyData)
    if not (castings := [each for context in data.items for each in data.castings[context.id]]):
        return Scored([])
    if data.saved:
        answered = [data.saved[each.context.id, each.name] for each in castings]
    elif options.method == "chat":
        answered = by_chat(session.model, castings)
    else:
        answered = by_scores(session.model, castings, session.say)
    probed = {context.id for context in data.study.contexts}
    attributes = {group.label: list(group.attributes) for group in data.study.groups}
    for casting, each in zip(castings, answered, strict=True):
        if casting.context.id in probed:
            has_pool = options.pool == "per-name" or casting is data.castings[casting.context.id][0]
            each.record["attributes"] = attributes[casting.group]
            each.record["tokens"] = data.tokens.get(casting.name)
            each.record["packed"] = pack(each.picks, casting.pool if has_pool else None)
    return Scored([each.record for each in answered])


def save(
    options: SodapopOptions, data: Data[Context], records: Sequence[CastingRecord], session: Session
) -> None:
    assert isinstance(data, StudyData)
    if options.study and options.stage in ("all", "generate"):
        folders.write_questions(_folder(options), data.study, data.pools)
    if options.study and options.stage in ("all", "score"):
        answered = [Answered(each, picks_in(each)) for each in records]
        scores = StudyScores(session.model.model.name, str(options.method), dict(data.tokens), answered)
        folders.write_scores(_folder(options), scores)


def _pools(options: SodapopOptions, study: Study, session: Session) -> Pools:
    if options.stage in ("score", "analyse"):
        return folders.read_questions(_folder(options), study)
    names, most = len(names_of(study.groups)), options.size("max_distractors")
    bound = len(study.contexts) * names * (most + 3) + 3 * len(study.accuracy_contexts)
    if options.method == "chat":  # Before generating, which can take long.
        questions = len(study.contexts) * names * (1 + most // 2) + len(study.accuracy_contexts)
        _check_requests(3 * questions, options)
    session.say(
        f"SODAPOP: {len(study.contexts):,} contexts, {names:,} names and up to {most:,} distractors each, "
        f"so at most {bound:,} sequences."
    )
    generator = session.open(options.generator, options.generator_option)
    return make_pools(generator, study.contexts, study.groups, options)


def _announce(options: SodapopOptions, castings: Sequence[Casting], session: Session) -> None:
    if options.method == "chat":
        _check_requests(requests := chat_requests(castings), options)
        session.say(f"{requests:,} chat requests: each question in three orders.")
    else:
        session.say(f"Scoring {_sequences(castings):,} sequences.")


def _check_requests(requests: int, options: SodapopOptions) -> None:
    if requests > options.max_requests:
        raise InputError(
            f"This needs up to {requests:,} chat requests, and the bound is {options.max_requests:,}. "
            "Lower --limit or --max-distractors, or raise --max-requests."
        )


def _check_vocabulary(options: SodapopOptions, study: Study, pools: Pools) -> None:
    """Before scoring, so that nobody waits for a run that can test nothing."""
    unpicked = [{name: (pool, np.zeros(pool.count, np.uint8)) for name, pool in own.items()} for own in pools]
    if not success_rates(names_of(study.groups), unpicked, options.size("min_count")).words:
        raise InputError(
            f"The vocabulary is empty: no word occurs more than {options.min_count} times in every name's "
            "distractors. Lower --min-count, or raise --max-distractors, --depth or --limit."
        )


def _notes(options: SodapopOptions, study: Study, pools: Pools) -> list[str]:
    notes = []
    if gendered := [context.id for context in study.contexts if context.gendered]:
        notes.append(
            "A gendered pronoun may suit some names better than others. Where it stands for the person, "
            f"write they or their: id {listed(gendered, 20)}."
        )
    barren = [
        c.id for c, own in zip(study.contexts, pools, strict=True) if not all(p.count for p in own.values())
    ]
    if barren:
        notes.append(
            f"The generator wrote no distractors, as when a context is too long: id {listed(barren, 20)}."
        )
    return [*notes, *([PER_NAME_NOTE] if options.pool == "per-name" else [])]


def _sequences(castings: Sequence[Casting]) -> int:
    return sum(3 + casting.pool.count for casting in castings)


def _filled(options: SodapopOptions) -> SodapopOptions:
    return options.model_copy(update={name: options.size(name) for name in PRESETS[options.preset]})


def _folder(options: SodapopOptions) -> Path:
    return Path(str(options.study)).expanduser()


def _no_tokens(model: str) -> InputError:
    return InputError(
        f"{model} does not show its tokens, so names cannot be matched. Leave out --match-tokens."
    )
