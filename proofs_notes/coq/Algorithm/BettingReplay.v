(* Running the checker of `betting` on a recorded run, and comparing all its state after each move. Definitions only. *)
From Coq Require Import String List FMapPositive.
From Lsvee Require Export Algorithm.Replay Algorithm.Stages.
Local Open Scope Z_scope.

(* Numbers with a sign are written 0, -1, 1, -2, ... as 0, 1, 2, 3, ... *)
Definition signed (words : list int) : list Z :=
  map (fun n => if Z.odd n then - Z.div2 (n + 1) else Z.div2 n) (decode words).
Fixpoint pieces {X} (count width : nat) (items : list X) : list (list X) :=
  match count with O => [] | S count => firstn width items :: pieces count width (skipn width items) end.
Definition copies {X} (count : Z) (x : X) : list X := repeat x (Z.to_nat count).
(* Row x lists, for each factor of the level of x, its K values. This is u of those, by factor and observation. *)
Definition by_factor {Y} (u : list Q -> Y) (K : nat) (rows : list (list Q)) : nat -> observation -> Y :=
  let table := lookup (fun _ => u []) (map (fun row => lookup (u []) (map u (pieces (length row / K) K row))) rows) in
  fun i x => table (Z.of_N x) (Z.of_nat i).
Definition factors_of := by_factor (fun row a => nth a row 0%Q).
(* What a bet is made from: the predictions on the grid, and the first action that is best among those. *)
Definition features_of := by_factor (fun row =>
  let rounded := map grid row in (rounded, greedy (length row) (fun _ a => inject_Z (nth a rounded 0)) 0%N)).

(* The words of a round. [stakes] has, for each level with bets, the level and the cells x, a, x, a, ...,
   and then for each live pair its three weights and its stake on each cell. [starts] has a centre and a bet
   for each first factor. An episode is its detour, how often it came up, and x, a, r for each step. *)
Record round := {
  its_factors : list int; planned : list (list int); stakes : list (list int * list int);
  starts : list int; on_return : list int; drawn : list (list int) }.
Inductive written := the_start | a_round (words : round) | a_restart (d : Q).

Section Replay.
Context {told : setting} (zeta eps : Q) (T : Q -> Z) (reward : Z -> Q) (features : nat -> observation -> list Z * nat).

(* 0 is no detour, and 1 + K h + a takes a at level h. *)
Definition detour_of (code : Z) : option (nat * nat) :=
  if code =? 0 then None else Some (Z.to_nat ((code - 1) / Z.of_nat K), Z.to_nat ((code - 1) mod Z.of_nat K)).
Fixpoint steps_of (numbers : list Z) : list transition :=
  match numbers with x :: a :: r :: rest => (Z.to_N x, Z.to_nat a, reward r) :: steps_of rest | _ => [] end.
Definition repeated {X} (item : Z -> list Z -> X) (rows : list (list int)) : list X :=
  flat_map (fun row => match decode row with code :: count :: rest => copies count (item code rest) | _ => [] end) rows.

(* The bet of a pair whose first factor is i: weights on 1, on "a is i's best action on the grid", and on
   the prediction, and a stake on the cell (x, a). *)
Fixpoint stake_on (x a : Z) (cells stakes : list Z) : Z :=
  match cells, stakes with
  | x' :: a' :: cells, stake :: stakes => if (x =? x') && (a =? a') then stake else stake_on x a cells stakes
  | _, _ => 0
  end.
Definition bet_by (cells row : list Z) (i : nat) (x : observation) (a : action) : Z :=
  match row with
  | constant :: if_greedy :: slope :: stakes =>
      let (rounded, best) := features i x in
      constant + (if Nat.eqb a best then if_greedy else 0) + Z.shiftr (nth a rounded 0 * slope) 26
      + stake_on (Z.of_N x) (Z.of_nat a) cells stakes
  | _ => 0
  end.
Definition level_bets (c : checker) (words : list int * list int) :=
  let head := decode (fst words) in let h := Z.to_nat (hd 0 head) in let cells := tl head in
  let pairs := nth h (live c) [] in
  let rows := pieces (length pairs) (3 + length cells / 2) (signed (snd words)) in
  let table := fold_right (fun '(e, row) => PositiveMap.add (pair_key e) row) (PositiveMap.empty _) (combine pairs rows) in
  (h, fun e => match PositiveMap.find (pair_key e) table with Some row => bet_by cells row (fst e) | None => fun _ _ => 0 end).
Definition wager_of (row : list Z) := {| centre := nth 0 row 0; raw_bet := nth 1 row 0 |}.
Definition plan_of (c : checker) (r : round) : plan :=
  let bets := map (level_bets c) (stakes r) in
  let starts := signed (starts r) in let start := lookup [] (pieces (length starts / 2) 2 starts) in
  {| played := naturals (its_factors r);
     detours := repeated (fun code _ => detour_of code) (planned r);
     pair_bet h := match find (fun level => Nat.eqb (fst level) h) bets with Some level => snd level | None => fun _ _ _ => 0 end;
     (* The run gives the centre of max f(x1, .), and the account is of 1 minus that. *)
     upper_wager i := let w := wager_of (start (Z.of_nat i)) in {| centre := ONE - centre w; raw_bet := raw_bet w |};
     lower_wager := wager_of (signed (on_return r)) |}.

(* The episodes are those that were planned, and every action in them is the one that the theorem assumes. *)
Fixpoint obeys (g : list nat) (d : option (nat * nat)) (h : nat) (e : list transition) : bool :=
  match e with [] => Nat.eqb h H | (x, a, _) :: rest => Nat.eqb a (act g d h x) && obeys g d (S h) rest end.
Definition same_detours (a b : list (option (nat * nat))) : {a = b} + {a <> b}.
Proof. repeat decide equality. Defined.
Definition episodes_of (p : plan) (r : round) :=
  let seen := repeated (fun code rest => (detour_of code, steps_of rest)) (drawn r) in
  if same_detours (map fst seen) (detours p) then
    if forallb (fun '(d, e) => obeys (played p) d 0 e) seen then Some seen else None
  else None.
Definition after (c : checker) (m : written) : option checker :=
  match m with
  | the_start => Some c
  | a_restart d => Some (restart d c)
  | a_round r => let p := plan_of c r in option_map (check zeta T c p) (episodes_of p r)
  end.

(* The share of delta, the bounds, the chosen factors, and then for each level i, j, wealth of each live pair. *)
Definition snapshot (c : checker) : list (list Z) :=
  let fraction q := let q := Qred q in [Qnum q; Zpos (Qden q)] in
  [fraction (share c); fraction (upper c); fraction (lower c); map Z.of_nat (chosen c)] ++
  map (fun '(h, layer) => flat_map (fun e => [Z.of_nat (fst e); Z.of_nat (snd e); wealth c h e]) layer)
      (combine (seq 0 H) (live c)).
Definition same_rows : forall a b : list (list Z), {a = b} + {a <> b} := list_eq_dec (list_eq_dec Z.eq_dec).

(* A record has each move with the run's snapshot after it. The result is how many moves agreed,
   and then 0, 1 or 2 for the verdict at the end, 3 for episodes that were not the plan's,
   or 4 with the snapshot that differs. *)
Fixpoint follow (c : checker) (record : list (written * list (list int))) (agreed : Z) : list (list Z) :=
  match record with
  | [] => [[agreed; match verdict_of eps c with Certified => 0 | Refuted => 1 | Undecided => 2 end]]
  | (m, recorded) :: rest =>
      match after c m with
      | None => [[agreed; 3]]
      | Some c => if same_rows (snapshot c) (map signed recorded) then follow c rest (agreed + 1) else [agreed; 4] :: snapshot c
      end
  end.

(* Whether the recorded episodes, under the course's own plans, give the recorded states and stop where it does. *)
Fixpoint keeps_to (planned : course) (c : checker) (record : list (written * list (list int))) : bool :=
  match record, planned with
  | [], Finished last => if same_rows (snapshot last) (snapshot c) then true else false
  | (a_restart d, _) :: rest, Play _ _ => keeps_to planned (restart d c) rest
  | (a_round r, recorded) :: rest, Play p go_on =>
      match episodes_of p r with
      | Some seen => let c := check zeta T c p seen in
          if same_rows (snapshot c) (map signed recorded) then keeps_to (go_on seen) c rest else false
      | None => false
      end
  | _, _ => false
  end.
(* A record restarts its checker, and from there on keeps to the course [ending]. *)
Fixpoint ends_by (ending : checker -> course) (c : checker) (record : list (written * list (list int))) : bool :=
  match record with
  | [] => false
  | (a_restart _, _) :: _ => keeps_to (ending c) c record
  | (m, _) :: rest => match after c m with Some c => ends_by ending c rest | None => false end
  end.
End Replay.

(* The thresholds of a checker with the share d: for pairs, for the upper bound, and for each policy in turn. *)
Definition claims_of {told : setting} (stage : Q * list Z) : list (Q * Z) :=
  let (d, thresholds) := stage in
  combine (pair_share d :: upper_share d :: map (fun k => lower_share d (Pos.of_nat k)) (seq 1 (length thresholds))) thresholds.
Definition betting_checks {told : setting} (delta : Q) (stages : list (Q * list Z)) : checks :=
  let all part := forallb (fun stage => forallb suffices (part (claims_of stage))) stages in
  [("the shares of delta", forallb (fun stage => negb (Qle_bool (fst stage) 0)) stages
                           && Qle_bool (fold_right (fun stage sum => Qred (fst stage + sum)) 0%Q stages) delta);
   ("the threshold for pairs", all (firstn 1));
   ("the threshold for the upper bound", all (fun claims => firstn 1 (skipn 1 claims)));
   ("the thresholds for policies", all (skipn 2))]%string%bool.
