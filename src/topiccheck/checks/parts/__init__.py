"""Whether a topic holds two subjects, and what its total then hides."""
