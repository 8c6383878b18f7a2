"""Matching a model's documents to a corpus, and to other models."""
