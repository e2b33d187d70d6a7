"""The dialogs that change a campaign's states and baselines."""
