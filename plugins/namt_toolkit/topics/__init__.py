"""Code shared by topic analyzers and topic language models."""
