"""Searches: populations of points that minimise any function over a box, without gradients."""
