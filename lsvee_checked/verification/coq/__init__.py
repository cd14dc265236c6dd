"""The Coq development in proofs_notes/coq: checking it, citing it, and replaying runs through it."""
