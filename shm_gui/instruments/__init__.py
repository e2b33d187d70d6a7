"""Oscilloscopes, generators and switches over VISA, and a virtual bench."""
