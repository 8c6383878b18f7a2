"""A text to words, by rules that are stored with the result.

`forms` cuts texts in a way that suits every language. `learn` then chooses the `Rules`, and `words` applies them.
"""
