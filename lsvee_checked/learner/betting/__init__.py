"""Elimination by betting. It is ours, not the paper's. See docs/betting.md and proofs_notes/betting.md."""
