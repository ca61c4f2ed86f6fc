"""Extractive question answering on PyTorch Lightning."""
