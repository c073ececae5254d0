"""Components that decide where glossary entries apply."""
