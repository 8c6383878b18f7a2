"""What a user does with a finished study: ask, judge, draw a sample and give codes."""
