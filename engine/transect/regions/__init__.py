"""The search for regions where members agree and the response moves, and its findings."""
