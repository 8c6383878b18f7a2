"""Files to token ids and metadata: reading, words, vocabulary, periods."""
