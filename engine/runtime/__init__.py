"""The audio thread, written in `native`, and the Python side of its memory."""
