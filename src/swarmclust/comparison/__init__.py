"""`compare`: a fair race between any algorithms, and the results section about it."""
