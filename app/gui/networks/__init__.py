"""The second tab of the window: associative memory and optimisation."""
