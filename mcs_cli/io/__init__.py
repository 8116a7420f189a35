"""Files to frames, by suffix, and predictions back to files."""
