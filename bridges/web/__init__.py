"""The web panel, OSCQuery and FAUST's HTTP interface, as clients of the engine."""
