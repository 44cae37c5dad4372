"""Read a hand-in."""
