"""The Bogie workspace."""
