"""Language model providers: `namt_register_lm_providers`."""
