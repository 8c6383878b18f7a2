"""What do unseen documents say?"""
