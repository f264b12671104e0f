"""What `iq bench` runs, baselines included. Each module has a `run` that returns figures."""
