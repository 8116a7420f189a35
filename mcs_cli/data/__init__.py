"""What columns mean, and rows as the numbers that members learn from."""
