"""Rules that turn several members' outputs into one decision."""
