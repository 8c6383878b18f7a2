"""One run of a topic model, and the one type that any fitted run becomes."""
