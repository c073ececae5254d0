"""Checks translations into Chinese, where no space or capital delimits a name."""
