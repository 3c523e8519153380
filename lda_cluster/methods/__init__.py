"""The methods: what each maps over documents, and how it updates the model. None knows of clusters.

Read `stage.py` and `step.py` first, and then `auto.py`, the default method. `core/model.py` defines the symbols.
"""
