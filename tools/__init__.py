"""The `sideman` command, which wires the engine and the bridges together."""
