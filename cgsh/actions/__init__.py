"""The actions that filter rules can apply: rule kinds and shapes."""
