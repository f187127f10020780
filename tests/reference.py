"""The model written slowly and obviously, sharing no code with the engine."""

import itertools
import math

import numba
import numpy as np


def offsets(radius):
    span = range(-radius, radius + 1)
    return [(dy, dx) for dy in span for dx in span if 0 < dy * dy + dx * dx <= radius * radius]


def matrices(cells, alpha, radius, size, boundary):
    """Return the couplings W between sites, and each site's field from the frame.

    `boundary` is "periodic", "free", or the cell that the frame continues.
    """
    cells, (rows, cols) = np.asarray(cells, int), size
    _, height, width = cells.shape
    couplings, frame = np.zeros((rows * cols, rows * cols)), np.zeros(rows * cols)
    for y, x, (dy, dx) in itertools.product(range(rows), range(cols), offsets(radius)):
        v, u = y + dy, x + dx
        weight = np.dot(alpha, cells[:, y % height, x % width] * cells[:, v % height, u % width])
        if 0 <= v < rows and 0 <= u < cols:
            couplings[y * cols + x, v * cols + u] += weight
        elif not isinstance(boundary, str):
            frame[y * cols + x] += weight * boundary[v % height, u % width]
        elif boundary == "periodic":
            couplings[y * cols + x, v % rows * cols + u % cols] += weight
    return couplings, frame


def energies(states, couplings, bias):
    return -((states @ couplings) * states).sum(axis=-1) / 2 - states @ bias


def scores(spins, cells):
    """Return distances, shares and overlaps."""
    count, height, width = cells.shape
    distances, shares, overlaps = np.zeros((3, count))
    for y, x in itertools.product(range(0, len(spins), height), range(0, spins.shape[1], width)):
        block = spins[y : y + height, x : x + width]
        wrong = (block != cells[:, : len(block), : block.shape[1]]).sum(axis=(1, 2))
        nearest = np.minimum(wrong, block.size - wrong)
        winners = nearest == nearest.min()
        distances += nearest
        shares += block.size * winners / winners.sum()
        overlaps += block.size - 2 * wrong
    return distances / spins.size, shares / spins.size, overlaps / spins.size


def replay(spins, couplings, bias, beta, rule, key, steps):
    """Run the chain on the engine's random numbers (wyrand), recomputing every field."""
    state, word = spins.astype(float).ravel(), 2**64
    for step in range(1, steps + 1):
        counter = (key + step * 0xA0761D6478BD642F) % word
        high, low = divmod(counter * (counter ^ 0xE7037ED1A0B428DB), word)
        site, rest = divmod((high ^ low) * len(state), word)
        cost = round(2 * state[site] * (couplings[site] @ state + bias[site]), 9)
        exponent = min(beta * cost, 700) if cost else 0
        if rule == "heat-bath" or beta == 0:
            chance = 1 / (1 + math.exp(exponent))
        else:
            chance = math.exp(-max(exponent, 0))
        if rest / word < chance:
            state[site] *= -1
    return state.reshape(spins.shape)


def thesis_lattice(cells, alpha, radius, spins, frame_cell):
    """Return the arguments of `thesis_steps`: framed spins, weights by cell position, offsets."""
    cells, near = np.asarray(cells, float), np.array(offsets(radius))
    y, x = np.ogrid[-radius : len(spins) + radius, -radius : spins.shape[1] + radius]
    framed = frame_cell[y % cells.shape[1], x % cells.shape[2]].astype(np.int8)
    framed[radius:-radius, radius:-radius] = spins
    weights = [
        np.einsum("k,kab,kab->ab", alpha, cells, np.roll(cells, -shift, (1, 2))) for shift in near
    ]
    return framed, np.stack(weights, axis=-1), near @ [framed.shape[1], 1], radius


@numba.njit(fastmath=True, error_model="numpy")
def thesis_steps(framed, weights, near, radius, beta, steps, generator):
    """The 2005 method: sum every neighbour's term at every step."""
    rows, cols = framed.shape[0] - 2 * radius, framed.shape[1] - 2 * radius
    flat = framed.ravel()
    for _ in range(steps):
        y, x = np.uint32(generator.random() * rows), np.uint32(generator.random() * cols)
        site = (y + radius) * framed.shape[1] + x + radius
        own = weights[y % np.uint32(weights.shape[0]), x % np.uint32(weights.shape[1])]
        field = 0.0
        for j in range(len(near)):
            field += own[j] * flat[np.uint64(site + near[j])]
        if flat[site] * field <= 0 or generator.random() < math.exp(-2 * beta * abs(field)):
            flat[site] = -flat[site]


def onsager_free_energy(beta):
    """Onsager's double integral, per site."""
    cosines = np.cos((np.arange(600) + 0.5) * np.pi / 600)
    inside = np.cosh(2 * beta) ** 2 - np.sinh(2 * beta) * (cosines[:, None] + cosines)
    return -(math.log(2) + np.log(inside).mean() / 2) / beta


def onsager_energy(beta):
    low, high = (b * onsager_free_energy(b) for b in (beta - 1e-5, beta + 1e-5))
    return (high - low) / 2e-5
