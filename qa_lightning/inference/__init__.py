"""Trained readers, apart from training: model folders and the `Predictor`."""
