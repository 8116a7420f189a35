"""Dempster-Shafer mass functions and their combination, on arrays."""
