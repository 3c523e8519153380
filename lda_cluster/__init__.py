"""Topic models for large document collections."""
