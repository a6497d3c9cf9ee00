"""Races in stock TORCS, whose engine runs in a child process and calls Python robots."""
