"""The built-in plugins, by kind. Each may import the core and the toolkit, but no other plugin."""
