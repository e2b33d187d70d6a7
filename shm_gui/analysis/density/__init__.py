"""Probability densities of small samples in one dimension, and a test of their normality."""
