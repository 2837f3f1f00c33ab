"""A git-native pre-merge gate."""

__version__ = "0.1.0"
