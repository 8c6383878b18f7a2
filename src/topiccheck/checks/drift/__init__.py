"""Does each topic keep its words?"""
