"""Problems on a graph: colouring it, and cutting it in two."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.errors import InputError, counted, whole
from hopscape.engine.network.moves import Recolouring, Space
from hopscape.engine.network.network import Network, check_links
from hopscape.engine.network.problem import GroundState, Problem, chosen, one_hot
from hopscape.engine.randomness import uniform

MAX_VERTICES = 100_000


class Colouring(Problem):
    """Colour the vertices so that no edge joins two of one colour.

    A unit for each vertex and colour; E = A Σ_v (Σ_c s_vc − 1)² + the edges within a colour.
    `edges` are pairs of vertices, from 0; repeats and loops are dropped. Without `colours`, ever
    fewer are tried until that fails.
    """

    cost_name, unit_layout = "clashing edges", "a row a vertex, a column a colour"
    floor = 0.0
    penalty = 1.25  # above the cost of a clash, so that dropping a colour does not pay
    acceptances = (0.015, 1e-4)

    def __init__(
        self, vertices: int, edges: ArrayLike, colours: int | None = None, name: str = "graph"
    ) -> None:
        self.name, self.vertices = name, whole("The number of vertices", vertices, 1, MAX_VERTICES)
        pairs = np.sort(_checked_edges(edges, self.vertices), axis=1)
        self.edges = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)
        self.links = _adjacency(self.vertices, self.edges, np.ones(len(self.edges)))
        self.open_ended = colours is None
        self.colours = (
            int(self._greedy().max()) + 1
            if colours is None
            else whole("colours", colours, 1, 10_000)
        )
        check_links(self.vertices * self.colours, "So many colours")

    @property
    def title(self) -> str:
        return f"Colouring {_described(self)} with {counted(self.colours, 'colour')}"

    def _encode(self) -> tuple[Network, float]:
        count, eye = self.colours, scipy.sparse.eye_array
        check_links(count * (self.vertices * count + self.links.nnz), "Single flips")
        own = scipy.sparse.kron(eye(self.vertices), 1 - np.eye(count))
        weights = -2 * self.penalty * own - scipy.sparse.kron(self.links, eye(count))
        return Network(weights, self.penalty, "binary"), self.penalty * self.vertices

    def start(self, seed: int) -> Space:
        plan = (uniform(seed, (self.vertices,)) * self.colours).astype(np.int64)
        around = np.ascontiguousarray(self.links @ one_hot(plan, self.colours), np.int32)
        return Recolouring(
            plan, self.links.indptr.astype(np.uint32), self.links.indices.astype(np.uint32), around
        )

    def energy(self, plan: Array) -> float:
        return self.cost(plan)

    def units(self, plan: Array) -> Spins:
        return one_hot(plan, self.colours)

    def plan(self, state: Spins) -> Array:
        return chosen(state.reshape(self.vertices, -1))

    def clashes(self, plan: Array) -> Array:
        """Return which edges join two vertices of one colour."""
        first, second = plan[self.edges.T]
        return np.asarray((first == second) & (first >= 0))

    def cost(self, plan: Array) -> float:
        return int(self.clashes(plan).sum())

    def broken(self, plan: Array) -> list[str]:
        unclear = [f"vertex {v + 1} has no single colour" for v in np.flatnonzero(plan < 0)]
        joined = self.edges[self.clashes(plan)] + 1
        return unclear + [f"vertices {u} and {v} are joined, and share a colour" for u, v in joined]

    def solution(self, plan: Array) -> list[Any]:
        return [colour + 1 if colour >= 0 else None for colour in plan.tolist()]

    def table(self, plan: Array) -> list[list[Any]]:
        return [["vertex", "colour"], *map(list, enumerate(self.solution(plan), 1))]

    def harder(self, plan: Array) -> Problem | None:
        used = len(np.unique(plan))
        fewer = used if used < self.colours else used - 1
        if not self.open_ended or fewer < self._clique:
            return None
        tighter = Colouring(self.vertices, self.edges, fewer, self.name)
        tighter.open_ended = True
        return tighter

    def fallback(self) -> Array | None:
        return self._greedy() if self.open_ended else None

    def _neighbours(self, v: int) -> Array:
        return np.asarray(self.links.indices[self.links.indptr[v] : self.links.indptr[v + 1]])

    @property
    def _by_degree(self) -> Array:
        return np.argsort(-np.diff(self.links.indptr), kind="stable")

    def _greedy(self) -> Array:
        plan = np.full(self.vertices, -1)
        for v in self._by_degree:
            taken = set(plan[self._neighbours(v)].tolist())
            plan[v] = next(colour for colour in range(len(taken) + 1) if colour not in taken)
        return plan

    @cached_property
    def _clique(self) -> int:
        """The size of a clique found greedily; no colouring can have fewer colours."""
        largest, degrees = 1, np.diff(self.links.indptr)
        for v in self._by_degree[:30]:
            size, common = 1, self._neighbours(v)
            while len(common):
                size += 1
                common = np.intersect1d(common, self._neighbours(common[degrees[common].argmax()]))
            largest = max(largest, size)
        return largest


class MaxCut(GroundState):
    """Split the vertices in two, so that the edges between the sides weigh the most.

    A ±1 unit for each vertex, and E = −(the weight of the cut).
    """

    cost_name, unit_layout = "cut", "one a vertex, row by row"

    def __init__(
        self, vertices: int, edges: ArrayLike, weights: ArrayLike = 1.0, name: str = "graph"
    ) -> None:
        self.vertices = whole("The number of vertices", vertices, 1, MAX_VERTICES)
        pairs = _checked_edges(edges, self.vertices)
        if np.shape(weights) not in ((), (len(pairs),)):
            raise InputError(
                f"weights must be one number, or one for each of the {len(pairs)} edges."
            )
        proper = pairs[:, 0] != pairs[:, 1]
        self.edges, self.weights = pairs[proper], np.broadcast_to(weights, len(pairs))[proper]
        self.links = _adjacency(self.vertices, self.edges, self.weights)
        super().__init__(Network(self.links / -2), name, -float(self.weights.sum()) / 2)

    @property
    def title(self) -> str:
        return f"The largest cut of {_described(self)}"

    def cost(self, plan: Array) -> float:
        return float(self.weights[np.not_equal(*plan[self.edges.T])].sum())

    def solution(self, plan: Array) -> list[Any]:
        return [*(plan != plan[0]).astype(int).tolist()]

    def table(self, plan: Array) -> list[list[Any]]:
        return [["vertex", "side"], *map(list, enumerate(self.solution(plan), 1))]


def _described(graph: Colouring | MaxCut) -> str:
    sizes = counted(graph.vertices, "vertex", "vertices"), counted(len(graph.edges), "edge")
    return f"{graph.name} ({', '.join(sizes)})"


def _checked_edges(edges: ArrayLike, vertices: int) -> Array:
    pairs = np.asarray(edges) if np.size(edges) else np.empty((0, 2), int)
    if (
        pairs.ndim != 2
        or pairs.shape[1] != 2
        or pairs.dtype.kind not in "iu"
        or not ((pairs >= 0) & (pairs < vertices)).all()
    ):
        raise InputError(f"edges must be pairs of whole numbers from 0 to {vertices - 1}.")
    return pairs


def _adjacency(vertices: int, edges: Array, weights: Array) -> Any:
    half = scipy.sparse.csr_array((weights.astype(float), tuple(edges.T)), (vertices, vertices))
    return (half + half.T).tocsr()
