"""The kernels that grow binary trees on binned columns, and that send rows down trees.

numba checks each signed index for a negative value. Inner loops avoid that with unsigned ones.
"""
