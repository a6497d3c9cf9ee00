"""Puts the driver into other people's simulators. Each bridge converts units and nothing more."""
