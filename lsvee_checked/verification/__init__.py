"""Evidence that the contracts are right and that they bite: searches, proofs, mutants and errata."""
