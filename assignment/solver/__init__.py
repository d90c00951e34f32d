"""The objectives and their solvers, as plain functions that import no Django."""
