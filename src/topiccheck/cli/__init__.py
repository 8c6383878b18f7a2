"""The topiccheck command. Nothing else prints."""
