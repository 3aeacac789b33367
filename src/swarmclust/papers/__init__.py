"""Each paper's experiments and claims, as the notebooks and the audit use them."""
