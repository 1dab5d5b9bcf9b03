"""The pages that lead to a session."""
