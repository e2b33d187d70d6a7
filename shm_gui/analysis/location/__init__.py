"""Where the damage is: from the times of flight of scattered waves to findings on the plate."""
