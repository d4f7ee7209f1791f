"""Maximal cliques of a graph, and the heaviest set of them in which no two touch."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

Graph = Mapping[int, set[int]]
Clique = tuple[int, ...]

LARGEST_EXACT_COMPONENT = 100  # candidates


def maximal_cliques(graph: Graph, sizes: Collection[int]) -> Iterator[Clique]:
    """The maximal cliques of these sizes, by Bron and Kerbosch's method.

    The search stops at the largest size, so a dense hub's exponentially many big cliques cost nothing.
    """
    largest = max(sizes)

    def extend(clique: Clique, untried: set[int], tried: set[int]) -> Iterator[Clique]:
        common = untried | tried
        if len(clique) == largest - 1:
            yield from ((*clique, node) for node in untried if graph[node].isdisjoint(common))
        elif untried:
            pivot = max(common, key=lambda node: len(graph[node] & untried))
            for node in untried - graph[pivot]:
                yield from extend((*clique, node), untried & graph[node], tried & graph[node])
                untried.remove(node)
                tried.add(node)
        if not common and len(clique) in sizes:
            yield clique

    done: set[int] = set()
    for node in sorted(graph, key=lambda node: len(graph[node])):
        for clique in extend((node,), graph[node] - done, graph[node] & done):
            yield tuple(sorted(clique))
        done.add(node)


def independent_cliques(graph: Graph, weights: Mapping[Clique, float]) -> list[Clique]:
    """Cliques that share no node and that no edge joins, to which none can be added.

    Their weight is the greatest possible in each small component. In a large one, the heaviest go first.
    """
    chosen = []
    blocked: set[int] = set()
    for component in _components(graph, weights):
        component.sort(key=lambda clique: (-weights[clique], clique))
        exact = _heaviest(graph, component, weights) if 2 < len(component) <= LARGEST_EXACT_COMPONENT else []
        for clique in exact + component:
            if blocked.isdisjoint(clique):
                chosen.append(clique)
                blocked.update(clique, *(graph[node] for node in clique))
    return sorted(chosen)


def _components(graph: Graph, cliques: Collection[Clique]) -> Iterator[list[Clique]]:
    """The cliques, grouped so that none touches a clique of another group."""
    covered = set().union(*cliques)
    sets = DisjointSet(covered)
    for node in covered:
        for neighbour in graph[node] & covered:
            sets.merge(node, neighbour)
    roots = {node: sets[node] for node in covered}
    groups = defaultdict(list)
    for clique in cliques:
        groups[roots[clique[0]]].append(clique)
    return iter(groups.values())


def _heaviest(graph: Graph, cliques: list[Clique], weights: Mapping[Clique, float]) -> list[Clique]:
    """Solve an integer programme: of the cliques that hold either end of an edge, at most one is chosen."""
    holders = defaultdict(set)
    for number, clique in enumerate(cliques):
        for node in clique:
            holders[node].add(number)
    rivals = {
        tuple(sorted(holders[node] | holders[other]))
        for node in holders
        for other in graph[node] & holders.keys()
    }
    if any(len(group) == len(cliques) for group in rivals):
        return cliques[:1]
    cells = [(row, number) for row, group in enumerate(sorted(rivals)) for number in group]
    solution = milp(
        [-weights[clique] for clique in cliques],
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(coo_array((np.ones(len(cells)), np.transpose(cells))), ub=1),
        options={"mip_rel_gap": 0},
    )
    return [clique for clique, taken in zip(cliques, solution.x, strict=True) if taken > 0.5]
