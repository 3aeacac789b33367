"""From runs to what a reader sees: tables, figures and verdicts."""
