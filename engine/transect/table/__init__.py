"""Reading tables, and giving their columns kinds and roles."""
