"""Git access: objects, refs, notes and their transport."""
