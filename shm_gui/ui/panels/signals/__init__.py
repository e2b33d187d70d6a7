"""The Signals workspace."""
