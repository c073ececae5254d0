"""Name translators: `namt_register_name_translators`."""
