"""Phase diagrams over the simplex of weights: theory, sweeps, filling and geometry."""
