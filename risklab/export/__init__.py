"""The static site and lecture files."""
