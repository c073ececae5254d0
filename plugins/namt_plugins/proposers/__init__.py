"""Proposers, which supply translations from outside the rule table."""
