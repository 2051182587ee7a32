"""The compiled ways to train a graph. Autograd on `GraphNetwork.loss` is their specification."""
