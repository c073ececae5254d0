"""Topic analyzers: `namt_register_topic_analyzers`."""
