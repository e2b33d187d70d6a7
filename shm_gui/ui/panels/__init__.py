"""The workspaces and their docks."""
