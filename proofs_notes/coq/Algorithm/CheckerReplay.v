(* Running the checkers of `race` and `backups` on a recorded run. Definitions only.
   Any numbers make some plan, and the theorems hold for every plan. So only the episodes and the answers can be wrong. *)
From Coq Require Import String List FMapPositive.
From Lsvee Require Export Algorithm.BettingReplay Algorithm.Race Algorithm.Backups.
Local Open Scope Z_scope.

(* A move is its kind, the rows of its plan, its episodes, and the bounds of an answer. docs/formats.md describes the rows. *)
Inductive move_kind := is_round | is_explore | is_evaluate | is_propose | is_answer.
Record noted := { its_kind : move_kind; its_plan : list (list Z); its_episodes : list (list transition); its_bounds : list Q }.
(* An episode is written as how often it came up, and x, a, r for each step. *)
Definition note (reward : Z -> Q) kind (plan drawn : list (list int)) :=
  Build_noted kind (map signed plan) (flat_map (fun row => let row := decode row in copies (hd 0 row) (steps_of reward (tl row))) drawn).
Definition small (n : Z) : nat := Z.to_nat (Z.min n 2000000).
Definition row_of (m : noted) (i : nat) := nth i (its_plan m) [].

Section Replay.
Context {told : setting} (eps delta : Q) (T : Q -> Z).

(* There are n episodes, and [allowed] accepts each action of each. *)
Fixpoint acts (allowed : list transition -> observation -> action -> bool) (past e : list transition) : bool :=
  match e with [] => Nat.eqb (length past) H | (x, a, r) :: rest => allowed past x a && acts allowed (past ++ [(x, a, r)]) rest end.
Definition drawn_by allowed (n : nat) (m : noted) : bool := Nat.eqb (length (its_episodes m)) n && forallb (acts allowed []) (its_episodes m).

(* A move gives the next state, or else 1 for episodes that are not the plan's, or 2 for another policy than Coq's,
   or 3 and Coq's own bounds. The result starts with how many moves agreed. *)
Definition unless {C} (fine : bool) (fault : list Z) (c : C) : C + list Z := if fine then inl c else inr fault.
Definition compared {C} (m : noted) (ours : list Q) (c : C) :=
  let fractions := flat_map (fun q => let q := Qred q in [Qnum q; Zpos (Qden q)]) in
  if list_eq_dec Z.eq_dec (fractions (its_bounds m)) (fractions ours) then inl c else inr (3 :: fractions ours).
Fixpoint retrace {C} (next : C -> noted -> C + list Z) (c : C) (record : list noted) (agreed : Z) : list Z :=
  match record with
  | [] => [agreed; 0]
  | m :: rest => match next c m with inl c => retrace next c rest (agreed + 1) | inr fault => agreed :: fault end
  end.

Definition heat_of (m : noted) : heat :=
  let name f := if f <? 0 then None else Some (small f) in
  let wagers := map (fun row => ((name (nth 0 row 0), name (nth 1 row 0)), wager_of (skipn 2 row))) (tl (its_plan m)) in
  let table := fold_right (fun w => PositiveMap.add (key_code (fst w)) (snd w)) (PositiveMap.empty _) wagers in
  {| runner := small (nth 0 (row_of m 0) 0); laps := small (nth 1 (row_of m 0) 0);
     wager_on k := PositiveMap.find (key_code k) table; served := map fst wagers |}.
Definition race_move (c : standings) (m : noted) : standings + list Z :=
  match its_kind m with
  | is_answer => let f := small (hd 0 (row_of m 0)) in
      if (f <? N)%nat then compared m [race_lower c f; class_upper c; class_gap c f] c else inr [2]
  | _ => let p := heat_of m in
      unless (drawn_by (fun _ x a => Nat.eqb a (policy (runner p) x)) (laps p) m) [1] (race_round delta T c p (its_episodes m))
  end.
Definition race_claims (thresholds : list Z) :=
  [(race_share delta (Some O, None), nth 0 thresholds 0); (race_share delta (None, Some O), nth 1 thresholds 0)].
Definition race_checks (thresholds : list Z) : checks := [("the thresholds", forallb suffices (race_claims thresholds))]%string.

Context {given : decoding}.
Definition proposal_of (row : list Z) : proposal :=
  let witness six := let at_ i := nth i six 0 in
    Build_witness (small (at_ 0%nat), Z.to_N (at_ 1%nat), small (at_ 2%nat)) (at_ 3%nat) (at_ 4%nat) (Z.to_N (at_ 5%nat)) in
  {| splitter := small (hd 0 row); witnesses := map witness (pieces (length row / 6) 6 (tl row)) |}.
Definition backups_move (c : books) (m : noted) : books + list Z :=
  let n := small (hd 0 (row_of m 0)) in
  let entered request := enter eps delta T c request (its_episodes m) in
  match its_kind m with
  | is_answer => if same_factors (map small (row_of m 0)) (best_rules c)
      then compared m [value_at_least c; optimum_at_most c; optimum_at_most c - value_at_least c]%Q c else inr [2]
  | is_evaluate => let rules := map small (row_of m 1) in
      unless (drawn_by (fun past x a => Nat.eqb a (by_rules rules past x)) n m) [1] (entered (Evaluating rules (wager_of (tl (row_of m 0))) n))
  | is_propose => let tables := map proposal_of (its_plan m) in
      unless (drawn_by (fun _ _ _ => true) 0 m) [1] (entered (Proposing (fun eta => nth eta tables (proposal_of []))))
  (* [enter] does not read the actor, and a transcript does not have it. *)
  | _ => unless (drawn_by (fun _ _ a => (a <? K)%nat) n m) [1] (entered (Exploring (fun _ _ => O) n))
  end.
Definition no_rules := flat_map (fun h => [h; 0; 0; 0]%nat) (seq 0 H).
Definition backups_claims (thresholds : list Z) :=
  combine (map (fun k => lower_share delta (Pos.of_nat k)) (seq 1 (length thresholds))) thresholds.
(* The episodes can show that the decoders are outside the theorem, though not that they are within it. *)
Definition backups_checks (thresholds : list Z) (record : list noted) : checks :=
  let seen := flat_map its_episodes record in let steps := flat_map (links_from H) seen in
  let few (steps : list link) d := (length (nodup N.eq_dec (map (fun t => latent d (here t)) steps)) <=? most_states)%nat in
  let shifts := map snd (filter (fun t : transition => if states_of (fst (fst t)) then false else true) (concat seen)) in
  [("the thresholds", forallb suffices (backups_claims thresholds));
   ("epsilon and delta", Qle_bool eps 1 && Qle_bool delta 1);
   ("the number of latent states", forallb (fun eta =>
      let counted t := if (1 <? decoders)%nat then serves (its_level t) eta else Nat.eqb (its_level t) eta in
      forallb (few (filter counted steps)) (seq 0 decoders)) (seq 0 H));
   ("one reward after an episode's end", forallb (Qeq_bool (hd 0%Q shifts)) shifts)]%string%bool.
End Replay.

(* Row x has each decoder's state, and is empty once the episode has ended. *)
Definition decoding_of (decoders most : nat) (rows : list (list int)) : bool -> decoding :=
  let states row := match decode row with [] => None | row => Some (fun d => Z.to_pos (nth d row 1)) end in
  let table := lookup None (map states rows) in Build_decoding decoders most (fun x => table (Z.of_N x)).
