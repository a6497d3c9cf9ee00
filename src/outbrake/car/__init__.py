"""Car specifications and the grip envelopes computed from them."""
