"""What a user can do with a campaign. The window and the commands both call these."""
