"""Builders, fixtures and reference implementations that several test modules share."""
