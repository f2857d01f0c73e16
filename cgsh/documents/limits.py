"""Size limits for a user's file, both on disk and after its aliases, named patterns and repetitions are expanded."""

MAX_FILE_BYTES = 5 * 1024 * 1024
MAX_PATTERN_CHARACTERS = 100_000
