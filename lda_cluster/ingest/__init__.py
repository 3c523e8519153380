"""From files to documents, tokens, a vocabulary and shards."""
