"""Connected components, without the quarter second that importing SciPy would cost."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def connected_groups(links: Iterable[tuple[Node, Node]]) -> dict[Node, Node]:
    """Map every linked node to one member that stands for its whole group."""
    parent: dict[Node, Node] = {}

    def root(node: Node) -> Node:
        while parent.setdefault(node, node) != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for a, b in links:
        parent[root(a)] = root(b)
    return {node: root(node) for node in parent}
