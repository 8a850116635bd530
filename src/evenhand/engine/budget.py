"""A limit on the requests of one command, which all its models and judges share."""

from collections.abc import Mapping


class BudgetSpentError(Exception):
    """The requests in hand would pass the limit, so none of them was sent."""


class Purse:
    """A request counts once, cached or not, so that the same command always scores the same items."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._asked: set[tuple[str, bytes]] = set()
        self._counted = self._sent = 0

    @property
    def spent(self) -> int:
        return max(self._counted, self._sent)

    def ask(self, model: str, requests: Mapping[bytes, int]) -> None:
        """Each with what it takes: one, or for a conversation one for each of the user's messages."""
        new = {(model, key) for key in requests} - self._asked
        counted = self._counted + sum(requests[key] for _, key in new)
        if counted > self.limit:
            raise BudgetSpentError
        self._asked |= new
        self._counted = counted

    def send(self, count: int) -> None:
        """More can be sent than was asked: a failed request may go again, and so may a few on resuming."""
        if self._sent + count > self.limit:
            raise BudgetSpentError
        self._sent += count
