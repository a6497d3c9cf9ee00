"""Racing lines and their speed profiles."""
