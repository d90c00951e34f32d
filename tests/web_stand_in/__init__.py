"""Wikipedia, Commons and Openverse on loopback, for tests and benchmarks. Start at `server.running`."""
