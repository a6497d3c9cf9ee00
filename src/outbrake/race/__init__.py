"""Seats drivers in a world, runs it and keeps the results."""
