"""The central types that all other packages share: documents, counts and models. None of them does any I/O."""
