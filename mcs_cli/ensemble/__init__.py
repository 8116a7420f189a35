"""The pipeline: member, pool, select, correct, fusion, distil."""
