"""The Locate workspace."""
