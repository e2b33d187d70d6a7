"""Radial basis function classifiers, tuned by closed-form leave-one-out errors."""
