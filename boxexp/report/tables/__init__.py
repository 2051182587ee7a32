"""Tables of results: how one is declared, filled from runs, and written out."""
