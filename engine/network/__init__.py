"""General recurrent networks: associative memory, and optimisation by annealing."""
