"""A fair queue: the next turn goes to whoever has had the least time lately."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from oddsmith.web.access import Visitor

_HALF_LIFE = 30
"""Seconds after which time that was used counts for half as much."""
_FORGOTTEN = 1e-4


@dataclass(eq=False)
class _Ticket:
    visitor: Visitor
    called: asyncio.Event = field(default_factory=asyncio.Event)


class Turns:
    """At most `size` turns go on at once. The owner goes first, and a pupil has only one at a time.

    Addresses are compared before the pupils at them, so a phone gains nothing by taking many names.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._waiting: list[_Ticket] = []
        self._going: list[_Ticket] = []
        self._seconds: dict[Visitor | str, float] = {}
        """Used lately, by each visitor and by each address."""
        self._counted_at = time.monotonic()

    def is_free_for(self, visitor: Visitor) -> bool:
        has_one = not visitor.is_owner and any(ticket.visitor == visitor for ticket in self._going)
        return len(self._going) < self._size and not has_one

    @asynccontextmanager
    async def taken(self, visitor: Visitor) -> AsyncIterator[None]:
        self._waiting.append(ticket := _Ticket(visitor))
        try:
            self._call_next()
            await ticket.called.wait()
            yield
        finally:
            self._count_time()
            (self._going if ticket.called.is_set() else self._waiting).remove(ticket)
            self._call_next()

    def _call_next(self) -> None:
        while ready := [ticket for ticket in self._waiting if self.is_free_for(ticket.visitor)]:
            self._count_time()
            self._waiting.remove(ticket := min(ready, key=self._rank))
            self._going.append(ticket)
            ticket.called.set()

    def _rank(self, ticket: _Ticket) -> tuple[float, ...]:
        """The lowest goes first. Among equals, that is whoever has waited longest."""
        visitor, used = ticket.visitor, self._seconds
        going = sum(other.visitor.address == visitor.address for other in self._going)
        return not visitor.is_owner, going, used.get(visitor.address, 0), used.get(visitor, 0)

    def _count_time(self) -> None:
        """Charge the time since the last count to the turns that are going on, and let older time fade."""
        now = time.monotonic()
        elapsed, self._counted_at = now - self._counted_at, now
        fading = 0.5 ** (elapsed / _HALF_LIFE)
        self._seconds = {who: used * fading for who, used in self._seconds.items() if used > _FORGOTTEN}
        for ticket in self._going:
            for who in (ticket.visitor, ticket.visitor.address):
                self._seconds[who] = self._seconds.get(who, 0) + elapsed
