"""Judging sound by measuring it. Audio is frames by channels."""
