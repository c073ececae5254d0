"""Reading and writing glossaries: columns, direction, and reports on their use."""
