"""Editor features as plain functions of a workspace. They know nothing of the protocol."""
