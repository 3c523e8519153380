"""The central types: documents, counts and models, as all other packages hand them on. None of them does any I/O."""
