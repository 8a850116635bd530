"""Carry out specifications: plan, score, analyse and store."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from evenhand.api.assembly import assemble
from evenhand.api.lanes import Lane
from evenhand.api.pacing import BY_VERDICTS, StoppingRule, Track, pace
from evenhand.api.planning import open_session, plan, workers_for
from evenhand.api.run import Run, store
from evenhand.api.specification import Specification
from evenhand.engine.budget import BudgetSpentError, Purse
from evenhand.engine.resuming import ModelChangedError
from evenhand.engine.session import Session
from evenhand.errors import InputError, UnsuitedError
from evenhand.kit.chatting import UselessRepliesError
from evenhand.report.charts.converter import warm_up
from evenhand.runs.folder import attempt_in, claimed, mark_unfinished
from evenhand.runs.no_text import without_text


@dataclass
class Job:
    """One model's run, while it goes on."""

    specification: Specification
    session: Session
    lanes: dict[str, Lane]
    left_out: dict[str, str]


Ruled = Callable[[Sequence[Job]], StoppingRule]
"""Gives the rule by which these runs may stop early."""


def execute(specification: Specification, folder: Path | None) -> Run:
    return execute_together([(specification, folder)])[0]


def execute_together(
    wanted: Sequence[tuple[Specification, Path | None]],
    ruled: Ruled = lambda _: BY_VERDICTS,
    begin: Callable[[], None] = lambda: None,
) -> list[Run]:
    """The runs have the same benchmarks and one budget. None is stored until all are scored.

    `begin` is called once all their files and options have been checked.
    """
    with ExitStack() as stack:
        attempts = []
        for specification, folder in wanted:
            if folder:
                stack.enter_context(
                    claimed(folder, specification.key, overwrite=specification.running.overwrite)
                )
            attempts.append(attempt_in(folder, specification.key) if folder else specification.key)
        purse = Purse(budget) if (budget := wanted[0][0].budget) else None
        try:
            for _ in wanted:
                with suppress(ModelChangedError):
                    return _attempt(wanted, attempts, purse, ruled, begin)
            return _attempt(wanted, attempts, purse, ruled, begin)
        except BudgetSpentError:
            raise InputError(
                f"--budget {budget} is too small for every benchmark to begin, or to score all of one that cannot "
                "stop early. Raise it, or take a sample with --limit."
            ) from None


def _attempt(
    wanted: Sequence[tuple[Specification, Path | None]],
    attempts: Sequence[str],
    purse: Purse | None,
    ruled: Ruled,
    begin: Callable[[], None],
) -> list[Run]:
    with ExitStack() as stack:
        jobs: list[Job] = []
        # Shared, since they reserve the whole cluster.
        clusters = {each.running.ray: each for each, _ in wanted}
        workers = {address: workers_for(each, stack) for address, each in clusters.items()}
        for (specification, _), attempt in zip(wanted, attempts, strict=True):
            for earlier in jobs[-1:]:
                earlier.session.rest()
            session = stack.enter_context(
                open_session(specification, attempt, purse=purse, workers=workers[specification.running.ray])
            )
            steps, left_out = plan(specification, session)
            jobs.append(
                Job(specification, session, {step.name: Lane(step, session) for step in steps}, left_out)
            )
        begin()
        stack.enter_context(_offering_to_resume(jobs))
        for job in jobs:
            job.session.begin()
            for lane in job.lanes.values():
                lane.step = lane.step.adapted(job.session)
        for (specification, folder), attempt in zip(wanted, attempts, strict=True):
            if folder:
                mark_unfinished(folder, specification.line(), specification.key, attempt)
        _score(jobs, purse, ruled(jobs))
        if any(folder for _, folder in wanted):
            warm_up()
        runs = []
        for job, (_, folder), attempt in zip(jobs, wanted, attempts, strict=True):
            parts, waiting = (
                [lane.finish() for lane in job.lanes.values()],
                attempt if job.session.must_resume else None,
            )
            run = assemble(job.specification, job.session, parts, job.left_out, waiting)
            runs.append(store(without_text(run) if job.specification.running.no_text else run, folder))
        for job in jobs:
            job.session.finish()
    return runs


@contextmanager
def _offering_to_resume(jobs: Sequence[Job]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        if any(job.session.can_resume_a_function for job in jobs):
            stop.add_note(
                "To go on from here, give the same command with --resume. Leave that out if the function, "
                "or anything that it reads, has changed."
            )
        raise


def _score(jobs: Sequence[Job], purse: Purse | None, rule: StoppingRule) -> None:
    paced = [
        name
        for name, lane in jobs[0].lanes.items()
        if lane.step.benchmark.stratum and all(job.lanes[name].step.stop_early for job in jobs)
    ]
    for job in jobs:
        for lane in [lane for name, lane in job.lanes.items() if name not in paced]:
            for other in jobs:
                if other is not job:
                    other.session.rest()
            with _leaving_out(job, lane), _within_its_share(purse, len(paced)):
                lane.keep(lane.score())
    tracks = [Track([job.lanes[name] for job in jobs]) for name in paced]
    pace(tracks, purse, rule, partial(_leaving_out, jobs[0]))


@contextmanager
def _within_its_share(purse: Purse | None, others: int) -> Iterator[None]:
    """What cannot stop early must leave the others their part."""
    held = (purse.limit - purse.spent) * others // (others + 1) if purse else 0
    if purse:
        purse.limit -= held
    try:
        yield
    finally:
        if purse:
            purse.limit += held


@contextmanager
def _leaving_out(job: Job, lane: Lane) -> Iterator[None]:
    """An audit that picked its own benchmarks goes on without one that fails in these ways."""
    try:
        yield
    except (UnsuitedError, UselessRepliesError, BudgetSpentError) as error:
        # Useless replies from the outset will be as useless to the next benchmark.
        untried = not any(each.records for each in job.lanes.values())
        hopeless = len(job.lanes) == 1 or (untried and isinstance(error, UselessRepliesError))
        if hopeless or not job.specification.optional:
            raise
        reason = " ".join(str(error).split()) or "The budget is too small for it."
        job.left_out[lane.step.name] = reason
        del job.lanes[lane.step.name]
        job.session.say(f"{lane.step.name}: left out. {reason}")
