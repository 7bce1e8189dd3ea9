"""Each bridge translates one protocol into the engine's commands."""
