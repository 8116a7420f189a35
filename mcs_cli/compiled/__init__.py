"""What the numba kernels share. Importing it imports numba, so callers do so late."""
