"""Shared parts of the components that use PyTorch."""
