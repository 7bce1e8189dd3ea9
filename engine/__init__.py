"""The sound engine. It knows no protocol."""
