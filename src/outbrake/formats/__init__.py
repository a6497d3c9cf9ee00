"""Track files in, line files out."""
