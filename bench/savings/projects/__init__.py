"""Project generators. Each writes a project from a seed, and returns the facts that an agent needs from the output."""
