"""From stored scores to statistics, tables, figures and verdicts."""
