"""CSV, ARFF and frame readers, type inference, and model files."""
