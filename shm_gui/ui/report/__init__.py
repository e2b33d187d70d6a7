"""The PDF report, and the dialog that writes it."""
