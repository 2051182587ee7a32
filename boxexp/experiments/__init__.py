"""From a Hydra config to objects to a run folder."""
