"""Running a claim on a private checkout, and reading what it reported."""
