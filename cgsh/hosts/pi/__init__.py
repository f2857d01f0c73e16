"""Pi: an extension replaces the result of each `bash`, `grep` and `find` call."""
