"""A git-native pre-merge gate."""
