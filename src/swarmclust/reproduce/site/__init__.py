"""The site: executed notebooks and the manual, as pages that need no server or network."""
