"""Files to look at: figures, reports and movies. None needs a display."""
