"""Lines written for other tools, and read back."""
