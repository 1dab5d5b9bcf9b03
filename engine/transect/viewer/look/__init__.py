"""Colours, the style sheet and the icons."""
