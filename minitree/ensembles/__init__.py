"""Tree ensembles. Each algorithm is a module that implements `algorithms.Algorithm`."""
