"""Telling the states of a vehicle or structure apart, one segment of acceleration at a time."""
