"""Writing a hierarchy in another format, or with more nodes. What is written is first read back and compared."""
