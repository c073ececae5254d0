"""What sparse feature functions share."""
