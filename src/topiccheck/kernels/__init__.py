"""Compiled loops over plain arrays, one algorithm a file. Nothing else imports Numba."""
