"""Genetic algorithms on any fitness."""
