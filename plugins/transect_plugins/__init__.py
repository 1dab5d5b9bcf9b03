"""The plugins that come with Transect. Each is found through its entry point."""
