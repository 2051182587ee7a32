"""Tables of results, from sweeps and from reproductions."""
