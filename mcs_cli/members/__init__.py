"""The classifiers that a pool is made of."""
