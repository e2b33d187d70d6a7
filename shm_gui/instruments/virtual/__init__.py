"""SCPI servers on loopback that measure a simulated plate, for the real drivers to talk to."""
