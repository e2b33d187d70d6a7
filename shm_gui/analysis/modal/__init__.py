"""Natural frequencies, damping and shapes from accelerations alone."""
