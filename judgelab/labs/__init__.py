"""What the lessons experiment on: a chain, a claims desk, and cases that probe a judge."""

__all__ = ["chain", "insurance", "probes"]
