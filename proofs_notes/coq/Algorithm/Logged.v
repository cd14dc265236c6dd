(* DFS-LEARN as in Lsvee.v, which also returns a log, so that theorem5 can speak of every call within it.
   That theorem includes that this is the same program once the log is dropped. Definitions only. *)
From Lsvee Require Export Algorithm.Lsvee.

(* CONSENSUS returned true at p for F. TD-ELIM was given p, F and the children's estimates, and returned G and V. *)
Inductive subcall :=
| consensus_accepted (p : path) (F : survivors)
| td_elim_ran (p : path) (F : survivors) (children : action -> estimates) (G : survivors) (V : estimates).
(* The path of each call of TD-ELIM. *)
Definition trainings : list subcall -> list path :=
  flat_map (fun c => match c with td_elim_ran p _ _ _ _ => [p] | _ => [] end).

Section Logged.
Context {told : setting}.

Definition logged_searcher := path -> survivors -> nat -> program (survivors * estimates * nat * list subcall).
Definition logged_visit (plan : search) (eta : nat) (descend : logged_searcher) : logged_searcher := fun p F calls =>
  match eta with
  | O => Return (F, fun _ => 0, calls, [])
  | _ => do (agreed, V) <- consensus p F (n_test plan) (eps_test plan eta);
         if agreed then Return (F, V, calls, [consensus_accepted p F]) else descend p F calls
  end.
Fixpoint logged_children (visit : logged_searcher) (k : nat) p F calls
  : program (survivors * (action -> estimates) * nat * list subcall) :=
  match k with
  | O => Return (F, fun _ _ => 0, calls, [])
  | S a => do (F, earlier, calls, log) <- logged_children visit a p F calls;
           do (F, V, calls, more) <- visit (p ++ [a]) F calls;
           Return (F, fun b => if Nat.eqb b a then V else earlier b, calls, log ++ more)
  end.
Fixpoint logged_descend (plan : search) (eta : nat) : logged_searcher := fun p F calls =>
  match eta, calls with
  | S below, S calls =>
      do (F, children, calls, log) <- logged_children (logged_visit plan below (logged_descend plan below)) K p F calls;
      do (G, V) <- td_elim p F children (n_train plan) (margin plan);
      Return (G, V, calls, log ++ [td_elim_ran p F children G V])
  | _, _ => Stop F
  end.
End Logged.
