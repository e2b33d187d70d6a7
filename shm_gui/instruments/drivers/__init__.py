"""A driver for each family of instruments. None has been run on hardware."""
