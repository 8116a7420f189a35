"""Metrics, protocols and statistical tests."""
