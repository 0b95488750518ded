"""Which documents belong together, and what they can see of each other."""
