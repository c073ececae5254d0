"""Feature functions: `namt_register_feature_functions`."""
