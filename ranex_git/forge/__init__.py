"""Commit statuses and branch protection on GitHub, GitLab and Gitea."""
