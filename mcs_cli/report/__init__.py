"""Results as tables, figures and verdicts."""
