"""What the user asks of a corpus's columns: units, groups, formulas, conditions and the names of topics."""
