"""A declared table: its spec, the runs that it needs, and the report of what they measured."""
