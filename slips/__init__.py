"""Makes one mechanical slip at a time in valid projects, and counts how many are reported. See docs/accuracy.md.

The slips are placed with the syntax layer alone. Had they come from what the checker knows of names and types, a place
that it overlooks would be missing from the count too.
"""
