"""The campaign file, and the files that are imported into it or exported from it."""
