"""`make proofs`: check the Coq library, and test its tie to the code."""
