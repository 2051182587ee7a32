"""Users' files as text, and as rows of text with their line numbers. Nothing here knows of graphs."""
