"""Setting a repository up: the first policy, hooks and diagnosis."""
