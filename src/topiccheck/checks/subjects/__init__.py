"""Subjects that the user coded: the sample, what it says of the topics, and what is learned from it."""
