"""Recomputing the 2005 thesis, and reporting on the comparison."""
