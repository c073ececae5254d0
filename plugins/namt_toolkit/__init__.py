"""A public library for component authors. It imports only `namt_core`, and registers nothing."""
