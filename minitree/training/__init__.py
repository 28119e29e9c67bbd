"""Fitting of one tree: options, presets, plugins, data preparation and the fitted model."""
