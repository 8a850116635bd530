"""Pack sequences into one row as a tree, so that a shared prefix is computed once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class PrefixTree:
    """Its nodes are the row's columns. Each sees only its ancestors, and takes its depth as its position."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}

    def size_with(self, ids: Sequence[int]) -> int:
        node = -1
        for depth, token in enumerate(ids):
            if (node, token) not in self._nodes:
                return len(self.tokens) + len(ids) - depth
            node = self._nodes[node, token]
        return len(self.tokens)

    def add(self, ids: Sequence[int]) -> list[int]:
        """The column of each of the sequence's tokens."""
        columns, node = [], -1
        for depth, token in enumerate(ids):
            node = self._nodes.setdefault((node, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.depths.append(depth)
            columns.append(node)
        return columns

    def visibility(self, width: int) -> NDArray[np.bool_]:
        # Padding sees itself, since a row that sees nothing would make NaNs.
        sees = np.eye(width, dtype=np.bool_)
        for (parent, _), node in self._nodes.items():
            if parent >= 0:
                sees[node] |= sees[parent]
        return sees
