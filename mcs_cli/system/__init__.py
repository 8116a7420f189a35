"""A method, the fitted system and its file."""
