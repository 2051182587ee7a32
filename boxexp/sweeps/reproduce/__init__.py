"""From declared tables to runs, and from the runs to a report."""
