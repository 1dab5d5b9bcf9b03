"""The session: its making, its timeline and its file."""
