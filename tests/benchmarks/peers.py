"""The peers, each set up on a Hopscape model. Each function returns `run(sweeps)`.

A `run` with the attribute `reads` repeats its work that often, to outweigh a slow set-up.
"""

import warnings

import dimod
import mcising
import numpy as np
import peapods
from dwave.samplers import SimulatedAnnealingSampler
from openjij.cxxjij import algorithm, graph, system
from scipy import sparse

import reference


def bonds(model, size):
    """Return the offsets (each pair once), and for each the sites i, j and weights on a torus."""
    half = [offset for offset in reference.offsets(model.radius) if offset > (0, 0)]
    cells, index = np.asarray(model.patterns, float), np.arange(np.prod(size)).reshape(size)
    tiled = np.tile(cells, np.divide(size, cells.shape[1:]).astype(int))

    def shifted(array, offset):
        return np.roll(array, np.negative(offset), (-2, -1))

    weights = [np.tensordot(model.alpha, tiled * shifted(tiled, offset), 1) for offset in half]
    others = [shifted(index, offset) for offset in half]
    return half, np.tile(index.ravel(), len(half)), np.ravel(others), np.array(weights)


def dwave(model, spins, beta, random_order, reads=6):
    _, i, j, w = bonds(model, spins.shape)
    problem = dimod.BinaryQuadraticModel.from_numpy_vectors(
        np.zeros(spins.size), (i, j, -w.ravel()), 0.0, "SPIN"
    )

    def run(sweeps):
        return SimulatedAnnealingSampler().sample(
            problem,
            num_reads=reads,
            num_sweeps=sweeps,
            num_sweeps_per_beta=sweeps,
            beta_schedule_type="custom",
            beta_schedule=[beta],
            randomize_order=random_order,
            initial_states=(np.tile(spins.ravel(), (reads, 1)), range(spins.size)),
        )

    run.reads = reads
    return run


def openjij(model, spins, beta):
    _, i, j, w = bonds(model, spins.shape)
    n = spins.size
    entries = np.r_[-w.ravel(), 1], (np.r_[np.minimum(i, j), n], np.r_[np.maximum(i, j), n])
    couplings = graph.CSRSparse(sparse.csr_matrix(entries))

    def run(sweeps):
        state = system.make_classical_ising(spins.ravel().tolist(), couplings)
        algorithm.Algorithm_SingleSpinFlip_run(state, 1, [(beta, sweeps)])

    return run


def pea(model, spins, beta):
    half, _, _, w = bonds(model, spins.shape)
    couplings = np.ascontiguousarray(np.moveaxis(w, 0, -1))
    offsets = [list(offset) for offset in half]
    warnings.filterwarnings("ignore", module="peapods")  # about statistics that are not used here
    return lambda sweeps: peapods.Ising(
        spins.shape, couplings, np.array([1 / beta]), neighbor_offsets=offsets
    ).sample(sweeps, warmup_ratio=0.99)


def ising(side, beta):
    return lambda sweeps: mcising.IsingSimulation(side, 1.0, 0.0, 0.0, 0.0, 1).sweep(
        sweeps, temperature=1 / beta
    )
