"""Pools of members, and their outputs out of fold."""
