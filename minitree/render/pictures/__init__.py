"""SVG primitives, tree layouts, and the plots of `--plot`."""
