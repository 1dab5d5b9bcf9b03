"""Paints a Sheet: shapes with vispy, and text with Qt."""
