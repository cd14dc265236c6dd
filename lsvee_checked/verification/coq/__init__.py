"""The Coq development in proofs_notes/coq: citing it, and replaying runs through it."""
