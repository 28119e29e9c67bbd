"""Reports, plots and exports. They read a model or its trace, and compute no split score."""
