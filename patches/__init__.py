"""Bundled patches, playable by name."""
