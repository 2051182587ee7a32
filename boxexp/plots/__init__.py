"""Pictures of a model and of its training, and the page that explores it."""
