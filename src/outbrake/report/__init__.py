"""Plots and the replay page."""
