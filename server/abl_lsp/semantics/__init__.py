"""What a project means. Each question is answered here once; rules and features ask, and word the answer."""
