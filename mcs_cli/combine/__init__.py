"""Everything that works on members' outputs alone."""
