"""The run folder, and the model that is stored in it."""
