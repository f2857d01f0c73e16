"""One package for each coding agent (a host), and the modules that they share. `registry` defines the interface."""
