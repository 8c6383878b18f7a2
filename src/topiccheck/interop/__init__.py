"""Other tools' models to runs and back, one tool a file."""
