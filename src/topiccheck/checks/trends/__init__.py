"""How do the topics' shares move and differ?"""
