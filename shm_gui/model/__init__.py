"""Plain values shared by every layer: trials, geometry, settings, errors, tables and figures."""
