"""Who may use the workbench, and within which limits.

As in Jupyter, the address that `serve` prints holds a secret. The page keeps it and sends it with every
request. It is not a cookie, because a browser would send a cookie to any other port of the same machine too.
"""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field, replace

from oddsmith.limits import Limits

_PUPIL_LIMITS = {
    "file_size": 100_000,
    "items": 200_000,
    "states": 200_000,
    "rows": 20_000,
    "totals": 1_000_000,
    "points": 400,
    "players": 1_000,
    "horizon": 1_000_000,
    "steps": 30_000_000,
    "memory": 150,
}
_CODE_LETTERS, _CODE_LENGTH = "abcdefghjkmnpqrstuvwxyz23456789", 10
"""A class code may be typed from the board, so it has no letters that look alike."""
_LONGEST_NAME = 32


@dataclass(frozen=True)
class Visitor:
    """A pupil, known by a network address and a name that the browser makes up, or else the owner."""

    address: str = ""
    name: str = ""

    @property
    def is_owner(self) -> bool:
        return self == OWNER


OWNER = Visitor()
"""Whoever started the workbench. In a class, the teacher."""


@dataclass(frozen=True)
class Access:
    """The secrets of one run of the workbench. There is a `class_code` only if there is a class."""

    limits: Limits
    class_code: str | None = None
    owner_secret: str = field(default_factory=lambda: secrets.token_hex(24))

    def visitor(self, secret: str, address: str, name: str) -> Visitor | None:
        """Who has sent this secret, or None for a stranger."""
        if secrets.compare_digest(secret.encode(), self.owner_secret.encode()):
            return OWNER
        if self.class_code and secrets.compare_digest(secret.encode(), self.class_code.encode()):
            return Visitor(address or "unknown", name[:_LONGEST_NAME])
        return None

    def limits_for(self, visitor: Visitor) -> Limits:
        if visitor.is_owner:
            return self.limits
        smaller = {name: min(most, getattr(self.limits, name)) for name, most in _PUPIL_LIMITS.items()}
        return replace(self.limits, **smaller)


def new_class_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
