"""Units, scales, paths and errors. Standard library only."""
