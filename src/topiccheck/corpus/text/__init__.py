"""A text to words."""
