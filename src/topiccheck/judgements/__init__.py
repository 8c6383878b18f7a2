"""What the user has decided about topics and passages, and the files in which they say it."""
