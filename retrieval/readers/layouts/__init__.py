"""How each publishing tool lays a book out in a folder. A new tool is a module here, and a line in `tools`."""
