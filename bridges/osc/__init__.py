"""Open Sound Control."""
