"""A result to disk and back."""
