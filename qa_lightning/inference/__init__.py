"""Trained readers, apart from training: model folders and how they load."""
