"""Which topics of a topic model can be trusted, and why."""
