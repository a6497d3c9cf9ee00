"""Racing-game AI: racing lines, a fast car simulator and opponents to race."""
