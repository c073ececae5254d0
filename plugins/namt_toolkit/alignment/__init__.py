"""Word links: lexicon estimation, projection and alignment by lexicon."""
