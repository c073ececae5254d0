"""The table, task and hypergraph types that the contracts of search mention."""
