"""The physics: one model for every car and every driver."""
