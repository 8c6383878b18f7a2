"""A language model that suggests names for topics and codes passages."""
