"""From the rows of a table, in any format, to edges. Each module reads one layout."""
