"""What one command found out, kept for the next: each file's facts and findings, by the hash of its text.

Files, settings and markers are always read afresh. Only parsing and the rules are saved.
"""
