"""What neither paper has: fair comparisons, the audit, and the work that they left for later."""
