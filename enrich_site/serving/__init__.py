"""Between the socket and Django: an event loop does all the waiting for clients, and threads do only work."""
