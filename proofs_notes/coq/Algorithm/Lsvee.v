(* Algorithms 4 to 8, with the errata's repairs. The theorems are about these definitions, and
   recorded runs of the Python learner are replayed through them. Definitions only. *)
From Lsvee Require Export Algorithm.Program.

(* The parameters of DFS-LEARN. [eps_test eta] is for a path with eta actions left. *)
Record search := { n_test : positive; n_train : positive; eps_test : nat -> threshold; margin : threshold }.
(* With [repeats], as in the paper, a prefix is trained each time that it comes up. *)
Record schedule := {
  at_root : search; on_demand : search;
  n1 : positive; n2 : nat; eps_demand : threshold; iterations : nat; repeats : bool }.

Section Lsvee.
Context {told : setting}.

Definition policy (f : nat) : observation -> action := greedy K (class f).
Definition prediction (f : nat) (x : observation) : Q := class f x (policy f x).

(* Algorithm 6: do the survivors predict the same value at p? *)
Definition consensus (p : path) (F : survivors) n (eps_test : threshold) : program (bool * estimates) :=
  Observe F p n (fun sample =>
  let V := tabulate F (fun f => average (prediction f) n sample) in
  Return (eps_test (greatest V F - least V F), V)).

(* Algorithm 7: keep the regressors whose squared TD error at p is near the least. *)
Definition td_loss (children : action -> estimates) (f : nat) (t : transition) : Q :=
  let '(x, a, r) := t in let error := class f x a - r - children a f in error * error.
Definition td_elim (p : path) (F : survivors) children n (margin : threshold) : program (survivors * estimates) :=
  Explore F p n (fun sample =>
  let risk := tabulate F (fun f => average (td_loss children f) n sample) in
  let best := least risk F in
  let G := filter (fun f => margin (risk f - best)) F in
  Return (G, tabulate G (fun f => average (fun t : transition => prediction f (fst (fst t))) n sample))).

(* Algorithm 5: make the survivors agree on each child, then train p. There are eta actions left at p.
   It may be called [calls] more times, and returns how many of those are left. *)
Definition searcher := path -> survivors -> nat -> program (survivors * estimates * nat).
Definition visit (plan : search) (eta : nat) (descend : searcher) : searcher := fun p F calls =>
  match eta with
  | O => Return (F, fun _ => 0, calls) (* no-base-case *)
  | _ => do (agreed, V) <- consensus p F (n_test plan) (eps_test plan eta);
         if agreed then Return (F, V, calls) else descend p F calls
  end.
Fixpoint visit_children (visit : searcher) (k : nat) p F calls : program (survivors * (action -> estimates) * nat) :=
  match k with
  | O => Return (F, fun _ _ => 0, calls)
  | S a => do (F, earlier, calls) <- visit_children visit a p F calls;
           do (F, V, calls) <- visit (p ++ [a]) F calls;
           Return (F, fun b => if Nat.eqb b a then V else earlier b, calls)
  end.
Fixpoint descend (plan : search) (eta : nat) : searcher := fun p F calls =>
  match eta, calls with
  | S below, S calls =>
      do (F, children, calls) <- visit_children (visit plan below (descend plan below)) K p F calls;
      do (F, V) <- td_elim p F children (n_train plan) (margin plan);
      Return (F, V, calls)
  | _, _ => Stop F (* any-execution *)
  end.
Definition dfs_learn (plan : search) (p : path) (F : survivors) : program (survivors * estimates) :=
  do (F, V, _) <- descend plan (H - length p) p F (M * H)%nat; Return (F, V).

(* Algorithm 8: test a policy, and where it falls short, train the paths that it took. *)
Definition prefixes (p : path) : list path := map (fun n => firstn n p) (seq 1 (H - 1)). (* untrained-root *)
Fixpoint unseen (seen paths : list path) : list path :=
  match paths with
  | [] => []
  | p :: rest => if in_dec same_path p seen then unseen seen rest else p :: unseen (p :: seen) rest
  end.
Fixpoint train (plan : search) (paths : list path) (F : survivors) : program survivors :=
  match paths with [] => Return F | p :: rest => do (F, _) <- dfs_learn plan p F; train plan rest F end.
Fixpoint test_policies (s : schedule) (V_star : Q) (tests : nat) (trained : list path) (F : survivors)
  : program (nat * survivors) :=
  match tests with
  | O => Stop F (* any-execution *)
  | S tests =>
      let f := hd O F in
      Rollout F f (n1 s) (n2 s) (fun total paths =>
      if eps_demand s (Qabs (total * (1 # n1 s) - V_star)) then Return (f, F) else
      let all := flat_map prefixes paths in
      let due := if repeats s then all else unseen trained all in
      do F <- train (on_demand s) due F;
      test_policies s V_star tests (due ++ trained) F)
  end.
Definition explore_on_demand (s : schedule) (F : survivors) (V_star : Q) : program (nat * survivors) :=
  test_policies s V_star (iterations s) [] F.

(* Algorithm 4: train the root, estimate V*, and explore until a policy attains it. *)
Definition lsvee (s : schedule) (F : survivors) : program (nat * survivors) :=
  do (F, V) <- dfs_learn (at_root s) [] F; explore_on_demand s F (V (hd O F)).
End Lsvee.
