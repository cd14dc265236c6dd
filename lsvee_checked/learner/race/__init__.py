"""`race`: a policy within ε of the best of a listed class, whatever it is. Proof: proofs_notes/race.md."""
