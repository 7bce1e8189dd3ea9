"""The command table and the way to a running engine. Standard library only."""
