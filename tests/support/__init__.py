"""Generated corpora, plain versions of formulas and outside resources that several tests use."""
