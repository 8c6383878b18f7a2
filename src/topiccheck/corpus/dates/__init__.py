"""Written dates to dates and periods."""
