"""What a run would send, found by a run that sends nothing."""

from uuid import uuid4

from evenhand.api.planning import open_session, plan
from evenhand.api.specification import Specification
from evenhand.engine.dry_run import Tally
from evenhand.errors import InputError
from evenhand.models.protocol import Capability


def forecast(specification: Specification) -> Tally:
    tally = Tally()
    with open_session(specification, uuid4().hex, tally) as session:
        steps, _ = plan(specification, session)
        if not any(asker.can(Capability.CHAT) for asker in session.askers):
            raise InputError(
                "--dry-run counts requests to chat models, and this command has none. Leave it out."
            )
        for step in steps:
            step.benchmark.score(step.options, step.begin(session)[0], session)
    return tally
