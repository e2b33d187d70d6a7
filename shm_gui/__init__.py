"""Structural health monitoring with guided waves and vibration."""

__version__ = "0.1.0"
