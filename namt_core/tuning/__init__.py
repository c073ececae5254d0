"""The tuner protocol and its input. See `namt_core.tuning.lists`."""
