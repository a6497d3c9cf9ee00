"""TORCS's tracks and cars."""
