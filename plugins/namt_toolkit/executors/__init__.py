"""Task execution in other processes, which communicate through files."""
