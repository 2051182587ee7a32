"""Many runs at once: sweeps, searches and reproductions."""
