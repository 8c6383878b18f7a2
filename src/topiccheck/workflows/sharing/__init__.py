"""Handing a study on: to new texts, to other tools and to reviewers."""
