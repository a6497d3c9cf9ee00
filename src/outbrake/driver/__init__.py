"""The AI: a function from senses to controls."""
