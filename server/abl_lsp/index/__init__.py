"""What the documents of a project can see of each other: typed tables of facts, and who looked at which."""
