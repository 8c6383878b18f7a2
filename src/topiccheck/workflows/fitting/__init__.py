"""From texts, or from another tool's model, to a new study."""
