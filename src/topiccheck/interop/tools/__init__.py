"""Reading and writing each tool's own models."""
