"""Which setting serves best?"""
