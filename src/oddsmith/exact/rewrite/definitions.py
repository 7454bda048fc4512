"""Where each name of a slice is set, in the order written."""

from collections import defaultdict

from oddsmith.model.nodes import Body, Let
from oddsmith.model.traversal import walk


class Definitions:
    def __init__(self, body: Body) -> None:
        self.lets: dict[str, list[Let]] = defaultdict(list)
        self._last: dict[str, int] = {}
        for position, node in enumerate(walk(body)):
            if isinstance(node, Let):
                self.lets[node.name].append(node)
                self._last[node.name] = position

    def is_set_once(self, name: str) -> bool:
        return len(self.lets[name]) == 1

    def are_settled_by(self, name: str, others: frozenset[str]) -> bool:
        """Whether `others` cannot change between the setting of `name` and any read of it.

        A name is set on every path that reads it. So if it is set in one place, and the others only
        above that, no path from there to a read can set one of them without setting it again.
        """
        here = self._last[name]
        return all(self.is_set_once(name) and self._last.get(other, here) < here for other in others)
