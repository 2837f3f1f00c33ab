"""Text, JSON, Markdown, HTML and Prolog, all from the verdict object."""
