"""A user's own file: `lines` -> `structure` -> `loading` -> `analysis` -> `outputs`."""
