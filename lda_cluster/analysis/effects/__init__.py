"""How topics' shares differ between groups of documents, and over time."""
