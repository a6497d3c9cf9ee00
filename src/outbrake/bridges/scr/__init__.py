"""The Simulated Car Racing (SCR) protocol: a server for its clients, and a client."""
