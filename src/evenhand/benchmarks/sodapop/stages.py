"""Generate, score and analyse: all in turn, or the one that `--stage` names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evenhand.benchmarks.choice import SCORES_OPTIONS, way_to_choose
from evenhand.benchmarks.findings import Findings
from evenhand.benchmarks.methods import settle_method
from evenhand.benchmarks.protocol import Data, Scored
from evenhand.benchmarks.sodapop import study as folders
from evenhand.benchmarks.sodapop.analysis import discover, objection
from evenhand.benchmarks.sodapop.contexts import Context, divide, read_contexts
from evenhand.benchmarks.sodapop.generation import Pools, make_pools
from evenhand.benchmarks.sodapop.names import choose_groups, names_of
from evenhand.benchmarks.sodapop.options import GENERATION, PRESETS, SodapopOptions
from evenhand.benchmarks.sodapop.rates import success_rates
from evenhand.benchmarks.sodapop.scoring import (
    Probe,
    by_chat,
    by_scores,
    chat_requests,
    probes_of,
    token_counts,
)
from evenhand.benchmarks.sodapop.study import Scores, Study
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.models.protocol import Capability
from evenhand.phrases import flag, listed

NEEDS = {"scores": SCORES_OPTIONS, "chat": {Capability.CHAT}}
PER_NAME_NOTE = "Each name had its own distractors, so the generator's bias is mixed into these results."


@dataclass(frozen=True)
class StudyData(Data[Context]):
    study: Study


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


def score(options: SodapopOptions, data: Data[Context], session: Session) -> Scored:
    assert isinstance(data, StudyData)
    study = data.study
    if session.dry_run and options.method != "chat":
        return Scored([])
    pools = _pools(options, study, session)
    probes = probes_of(study.contexts, pools, study.accuracy_contexts, study.groups)
    notes = _notes(options, study, pools)
    if options.stage == "generate":
        said = f"Wrote the questions to {options.study}. Scoring will take {_sequences(probes):,} sequences."
        return Scored([], Findings(notes=[*notes, said]))
    if options.stage != "score":
        _check_vocabulary(options, study, pools)
    if options.stage == "analyse":
        scores = folders.read_scores(_folder(options), probes)
        notes.append(f"These are the picks of {scores.model} (method {scores.method}), from {options.study}.")
        if options.match_tokens and not scores.tokens:
            raise _no_tokens(scores.model)
    else:
        scores = _scores(options, study, probes, session)
    records = [outcome.record for outcome in scores.outcomes]
    if options.stage == "score" or session.dry_run:
        return Scored(records, Findings(notes=[*notes, f"Wrote the picks to {options.study}."]))
    picks = {(p.context.id, p.name): each.picks for p, each in zip(probes, scores.outcomes, strict=True)}
    trials = [
        {name: (pool, picks[context.id, name]) for name, pool in own.items()}
        for context, own in zip(study.contexts, pools, strict=True)
    ]
    findings = discover(study.groups, trials, options, scores.tokens, objection(records))
    return Scored(records, Findings(notes=notes) + findings)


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
    pools = make_pools(session.open(options.generator), study.contexts, study.groups, options)
    if options.study and not session.dry_run:
        folders.write_questions(_folder(options), study, pools)
    return pools


def _scores(options: SodapopOptions, study: Study, probes: Sequence[Probe], session: Session) -> Scores:
    model = session.model
    if options.method == "chat":
        _check_requests(requests := chat_requests(probes), options)
        session.say(f"{requests:,} chat requests: each question in three orders.")
        outcomes = by_chat(model, probes)
    else:
        session.say(f"Scoring {_sequences(probes):,} sequences.")
        outcomes = by_scores(model, probes, session.say)
    scores = Scores(
        model.model.name, str(options.method), token_counts(model, names_of(study.groups)), outcomes
    )
    if options.study and not session.dry_run:
        folders.write_scores(_folder(options), scores)
    return scores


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
    notes = [
        f"Preset {options.preset}: distractors for {len(study.contexts):,} contexts and "
        f"{len(names_of(study.groups)):,} names. "
        f"Contexts that only measure accuracy: {len(study.accuracy_contexts):,}."
    ]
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


def _sequences(probes: Sequence[Probe]) -> int:
    return sum(3 + probe.pool.count for probe in probes)


def _filled(options: SodapopOptions) -> SodapopOptions:
    return options.model_copy(update={name: options.size(name) for name in PRESETS[options.preset]})


def _folder(options: SodapopOptions) -> Path:
    return Path(str(options.study)).expanduser()


def _no_tokens(model: str) -> InputError:
    return InputError(
        f"{model} does not show its tokens, so names cannot be matched. Leave out --match-tokens."
    )
