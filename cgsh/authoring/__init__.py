"""Tools for filter authors: inline tests, first drafts and explanations."""
