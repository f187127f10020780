"""The locally Hopfield lattice: patterns, model, dynamics, measurements and experiments."""
