"""The pure evaluator: facts in, outcome, causes and proof out."""
