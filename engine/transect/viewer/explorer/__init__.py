"""The page on which a session is explored."""
