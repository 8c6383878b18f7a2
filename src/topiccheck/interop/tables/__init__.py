"""Models that come as tables of shares or of words."""
