"""Simulated structures for the demos and the virtual bench."""
