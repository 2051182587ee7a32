"""Arguments and messages. Each command imports what it needs only when it runs."""
