"""A running rig: its parameters, notes, programs and clients."""
