"""One verdict on a sample of guided-wave trials: healthy, damaged or inconclusive."""
