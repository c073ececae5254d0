"""Name candidates, lists, matching, annotations and findings."""
