"""The outbrake command."""
