"""Findings to charts."""
