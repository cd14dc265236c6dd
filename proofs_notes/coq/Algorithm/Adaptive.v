(* Our adaptive loop, not the paper's: train until a certificate closes. The theorem is about these
   definitions, and recorded runs of the Python learner are replayed through them. Definitions only. *)
From Lsvee Require Export Algorithm.Lsvee.

(* A call with a share of delta and n episodes estimates to within [radius share n].
   If its children's estimates are within phi, TD-ELIM has the margin [step_margin share n phi]. *)
Record adaptive_schedule := {
  first_size : positive; certificate_budget : positive; fallback : schedule;
  radius : Q -> positive -> Q; step_margin : Q -> positive -> Q -> threshold }.

(* Between rounds: the survivors, the number of the next step, the sample sizes of training and of
   certificates, how many paths to train, and the episodes used. *)
Record progress := {
  remaining : survivors; step : positive; train_size : positive; certify_size : positive; keep : positive; spent : Z }.

(* At most [rounds] rounds, each of which says whether to go on. Counting in binary lets a replay run it. *)
Fixpoint at_most_rounds {S A} (rounds : positive) (round : (S -> program A) -> S -> program A)
  (after : S -> program A) (now : S) : program A :=
  let twice half := at_most_rounds half round (at_most_rounds half round after) in
  match rounds with xH => round after now | xO half => twice half now | xI half => round (twice half) now end.

(* Longer paths first, and those of one length in the order of a dictionary. *)
Fixpoint alphabetical (p q : path) : bool :=
  match p, q with a :: p, b :: q => (a <? b)%nat || (a =? b)%nat && alphabetical p q | _, _ => true end.
Fixpoint insert_path (p : path) (sorted : list path) : list path :=
  match sorted with
  | q :: rest => if (length p <? length q)%nat || (length p =? length q)%nat && alphabetical q p
                 then q :: insert_path p rest else p :: sorted
  | [] => [p]
  end.
Definition first_best (V : estimates) (F : survivors) : nat :=
  fold_left (fun best f => if Qle_bool (V f) (V best) then best else f) F (hd O F).

Section Adaptive.
Context {told : setting}.
Variables (s : adaptive_schedule) (eps delta : Q).

(* The share of the j-th step. The shares sum to delta/2. *)
Definition step_delta (j : positive) : Q := delta * (1 # 2 * j * (j + 1)).
(* CONSENSUS as an estimator alone. *)
Definition estimate (p : path) (F : survivors) n : program estimates :=
  do (_, V) <- consensus p F n (at_most 1); Return V.

(* The most optimistic survivor, the bounds U on V* and Lo on its policy's value, and its first paths. *)
Definition certify (F : survivors) m (phi : Q) (keep : nat) : program (nat * Q * Q * list path) :=
  do V <- estimate [] F m;
  let f := first_best V F in
  Rollout F f m keep (fun total paths => Return (f, V f + phi, total * (1 # m) - phi, paths)).

Fixpoint estimate_children (k : nat) (p : path) (F : survivors) n : program (action -> estimates) :=
  match k with
  | O => Return (fun _ _ => 0)
  | S a => do earlier <- estimate_children a p F n;
           do V <- estimate (p ++ [a]) F n;
           Return (fun b => if Nat.eqb b a then V else earlier b)
  end.
(* Step j trains p. It returns the survivors and the episodes that it used. *)
Definition train_step (p : path) (F : survivors) n (j : positive) : program (survivors * Z) :=
  let share := step_delta j * (1 # Pos.of_succ_nat K) in
  let '(k, phi) := if (length p =? H - 1)%nat then (O, 0) else (K, radius s share n) in
  do children <- estimate_children k p F n;
  do (G, _) <- td_elim p F children n (step_margin s share n phi);
  Return (G, (Z.of_nat k + 1) * Zpos n)%Z.
Fixpoint train_steps (paths : list path) (F : survivors) n (j : positive) (spent : Z) : program (survivors * positive * Z) :=
  match paths with
  | [] => Return (F, j, spent)
  | p :: rest => do (F, used) <- train_step p F n j; train_steps rest F n (j + 1) (spent + used)
  end.
Definition deepest_first (paths : list path) : list path :=
  fold_right insert_path [] (nodup same_path (flat_map (fun p => [] :: prefixes p) paths)).

Definition round (go_on : progress -> program (nat * survivors)) (now : progress) : program (nat * survivors) :=
  let '(Build_progress F j n m paths spent) := now in
  let training_cost := (Zpos paths * Z.of_nat H * (Z.of_nat K + 1) * Zpos n)%Z in
  let spent := (spent + 2 * Zpos m)%Z in
  if (Zpos (certificate_budget s) <? spent + training_cost)%Z then lsvee (fallback s) F else
  let phi := radius s (step_delta j * (1 # 2)) m in
  do (f, upper, lower, taken) <- certify F m phi (Pos.to_nat (Pos.min paths m));
  let width := upper - lower in
  if Qle_bool width eps then Return (f, F) else
  if (length F =? 1)%nat || Qle_bool (width - 4 * phi) eps && (2 * Zpos m <=? training_cost)%Z
  then go_on (Build_progress F (j + 1) n (2 * m) paths spent) else
  do (G, j, spent) <- train_steps (deepest_first taken) F n (j + 1) spent;
  if existsb (Nat.eqb f) G then go_on (Build_progress G j (2 * n) m (paths + 1) spent)
  else go_on (Build_progress G j n m paths spent).

(* Every round uses an episode, so the theorem shows that the limit on rounds is never reached. *)
Definition certified_search (F : survivors) : program (nat * survivors) :=
  at_most_rounds (certificate_budget s + 1) round (fun now => Stop (remaining now))
    (Build_progress F 1 (first_size s) (first_size s) 1 0).
End Adaptive.
