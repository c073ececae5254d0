"""Loading and validation of YAML configs."""
