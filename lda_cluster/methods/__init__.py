"""The methods: what each maps over documents, and how it updates the model. None knows of clusters."""
