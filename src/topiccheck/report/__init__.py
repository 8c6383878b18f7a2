"""A result to charts and a page."""
