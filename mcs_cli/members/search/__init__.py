"""Population minimisers over a box. They know nothing of nets."""
