"""A user's own file: `sources` -> `layout` -> `loading` -> `analysis` -> `outputs`."""
