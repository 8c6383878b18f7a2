"""The layers wired together, and the results that users hold."""
