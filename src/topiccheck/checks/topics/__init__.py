"""Is each topic real, and what is it about?"""
