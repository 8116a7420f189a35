"""The commands. Only this package imports click or prints."""
