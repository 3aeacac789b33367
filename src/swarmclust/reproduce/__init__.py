"""The papermill batch, and the site that shows its results."""
