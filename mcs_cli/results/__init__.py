"""A run's header, its records and its folder."""
