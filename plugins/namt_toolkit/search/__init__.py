"""What decoders share: rule matching, ranking, hypergraph edges and k-best extraction."""
