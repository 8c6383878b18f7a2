"""Pure functions from runs to tables."""
