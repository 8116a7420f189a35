"""Datasets, file readers and preprocessing."""
