"""Statistics on plain arrays, usable from a notebook: nothing here imports Django."""
