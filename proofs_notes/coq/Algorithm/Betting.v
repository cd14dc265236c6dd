(* The checker of `--schedule betting`, digit for digit. Definitions only.
   Here [class i] is factor number i, and a regressor is a list of H factors. M and N play no part. *)
From Coq Require Import Qround FMapPositive.
From Lsvee Require Export Algorithm.Numbers.
Local Open Scope Z_scope.

(** * Arithmetic. Values and bets are in units of 1/ONE, and log wealth is in units of 1/ONE^2. *)

Definition ONE : Z := Eval compute in 2 ^ 26.
Definition LIMIT : Z := Eval compute in 15 * ONE / 16.
Definition CAP : Z := Eval compute in 256 * ONE.
Definition clamp (low high v : Z) := Z.max low (Z.min high v).
Definition divide_up (a b : Z) := - (- a / b).
Definition grid (v : Q) : Z := clamp 0 ONE (Qnum v * ONE / Zpos (Qden v)).
(* The largest bet that cannot lose more than LIMIT, when each unit of it can lose [risk]. *)
Definition largest_bet (risk : Z) := Z.min CAP (LIMIT * ONE / Z.max 1 risk).
(* The nearest bet on a residual that is safe, when the prediction is p. *)
Definition admissible (bet p fee : Z) :=
  match bet with
  | Z0 => 0
  | Zpos _ => Z.min bet (largest_bet (p + fee))
  | Zneg _ => Z.max bet (- largest_bet (ONE - p + fee))
  end.
(* A lower bound on ln (1 + y). *)
Definition gain (y : Z) : Z :=
  let m := Z.shiftr (Z.abs y + ONE - 1) 26 in (* |y|, rounded up to the grid *)
  y - m * divide_up (ONE * m) (if 0 <=? y then 2 * ONE + m else 2 * (ONE - m)).
Definition total {X} (u : X -> Z) (sample : counts X) : Z :=
  fold_right (fun '(x, count) sum => Zpos count * u x + sum) 0 sample.

(* An account bounds from below the mean of a stream of values between 0 and ONE. *)
Record account := { evidence : Z; stake : Z }.
Record wager := { centre : Z; raw_bet : Z }.
Definition new_account := {| evidence := 0; stake := 0 |}.
Definition centre_of (w : wager) := clamp 0 ONE (centre w).
Definition bet_of (w : wager) := clamp 0 (largest_bet (centre_of w)) (raw_bet w).
Definition settle (w : wager) (values : counts Z) (a : account) : account :=
  let c := centre_of w in let bet := bet_of w in
  {| evidence := evidence a + total (fun X => gain (bet * (X - c)) + bet * c) values;
     stake := stake a + total (fun _ => bet) values |}.
Definition mean_at_least (a : account) (T : Z) : Q :=
  if 0 <? stake a then Z.max 0 (evidence a - T) # Z.to_pos (ONE * stake a) else 0%Q.

(** * What the checker is given, and what it keeps *)

Notation factors := (list nat) (only parsing).
Notation pair := (nat * nat)%type (only parsing).       (* a factor, and one of the next level *)
Notation detour := (option (nat * nat)) (only parsing).  (* take this action at this level, or none *)
Notation episodes := (list (detour * list transition)) (only parsing).

(* A round is fixed before any of its episodes is drawn. There is one episode for each of [detours]. *)
Record plan := {
  played : factors;
  detours : list detour;
  pair_bet : nat -> pair -> observation -> action -> Z;
  upper_wager : nat -> wager;
  lower_wager : wager }.

(* A strategy plans a round, or has the checker start afresh with the share d of delta. *)
Inductive move := Round (p : plan) | Restart (d : Q).

Record checker := {
  share : Q;                             (* the part of delta that it has had since it last started *)
  reserve : Q;                           (* the part that is left for later starts *)
  live : list (list pair);               (* by level; the survivors are the paths through these *)
  wealth : nat -> pair -> Z;             (* a logarithm, by level and pair *)
  shortfall : nat -> account;            (* of 1 - max f(x1, .), by first factor *)
  returns : list (factors * account);    (* by policy, in the order of their first bets *)
  upper : Q;
  lower : Q;
  chosen : factors }.

(* The pairs of a table of n regressors, and of a product with [widths] factors a level. *)
Definition table (levels n : nat) : list (list pair) := repeat (map (fun i => (i, i)) (seq 0 n)) levels.
Fixpoint product (widths : list nat) : list (list pair) :=
  match widths with [] => [] | n :: below => list_prod (seq 0 n) (seq 0 (hd 1%nat below)) :: product below end.

(* The function u itself, with its values at [keys] computed once. *)
Definition remember {X Y} (same : forall a b : X, {a = b} + {a <> b}) hash (keys : list X) (u : X -> Y) : X -> Y :=
  let table := fold_right (fun k => PositiveMap.add (hash k) (k, u k)) (PositiveMap.empty _) keys in
  fun k => match PositiveMap.find (hash k) table with Some (k', y) => if same k k' then y else u k | None => u k end.
Definition remember_nat {Y} := @remember nat Y Nat.eq_dec Pos.of_succ_nat.
Definition same_pair (a b : pair) : {a = b} + {a <> b}.
Proof. decide equality; apply Nat.eq_dec. Defined.
Definition pair_key (e : pair) : positive := 65536 * Pos.of_succ_nat (fst e) + Pos.of_succ_nat (snd e).
Definition remember_pair {Y} := @remember pair Y same_pair pair_key.

(* The pairs that lie on a whole path. *)
Definition among (nodes : list nat) : nat -> bool :=
  let set := fold_right (fun i => PositiveMap.add (Pos.of_succ_nat i) tt) (PositiveMap.empty _) nodes in
  fun i => PositiveMap.mem (Pos.of_succ_nat i) set.
Fixpoint going_on (layers : list (list pair)) : list (list pair) :=
  match layers with
  | [] => []
  | layer :: rest => match going_on rest with
    | [] => [layer]
    | below :: rest => let open := among (map fst below) in filter (fun e => open (snd e)) layer :: below :: rest
    end
  end.
Fixpoint reached (open : nat -> bool) (layers : list (list pair)) : list (list pair) :=
  match layers with
  | [] => []
  | layer :: rest => let kept := filter (fun e => open (fst e)) layer in kept :: reached (among (map snd kept)) rest
  end.
Definition trim layers := reached (fun _ => true) (going_on layers).

(* A step of an episode: x, a, r on the grid, and the next observation if there is one. *)
Notation step := (observation * nat * Z * option observation)%type (only parsing).
Definition first_observation (e : list transition) := match e with [] => None | (x, _, _) :: _ => Some x end.
Fixpoint step_at (h : nat) (e : list transition) : step :=
  match e, h with
  | [], _ => (0%N, O, 0, None)
  | (x, a, r) :: rest, O => (x, a, grid r, first_observation rest)
  | _ :: rest, S h => step_at h rest
  end.
Definition same_step (a b : step) : {a = b} + {a <> b}.
Proof. repeat decide equality. Defined.
Definition same_factors : forall f g : factors, {f = g} + {f <> g} := list_eq_dec Nat.eq_dec.
Definition earned (e : list transition) : Q := fold_right (fun t sum => Qred (snd t + sum)) 0%Q e.

(* The greedy action of g's factor at level h, unless the detour (level, a) is there. *)
Definition act {told : setting} (g : factors) (d : detour) (h : nat) (x : observation) : action :=
  match d with
  | Some (level, a) => if (level =? h) && (a <? K) then a else policy (nth h g O) x
  | None => policy (nth h g O) x
  end%nat%bool.

(** * A round *)

Section Checker.
(* [T alpha] is the log wealth that counts as proof at level alpha. *)
Context {told : setting} (zeta : Q) (T : Q -> Z).

Definition pair_share (d : Q) : Q := d / (3 * inject_Z (Z.of_nat H)).
Definition upper_share (d : Q) : Q := d / 3.
Definition lower_share (d : Q) (k : positive) : Q := d * (1 # 3 * k * (k + 1)).

Definition fee : Z := Qceiling (2 * zeta * inject_Z ONE) + 3.
Definition top (i : nat) (x : option observation) : Z :=
  match x with Some x => grid (class i x (greedy K (class i) x)) | None => 0 end.

(* What the pair (i, j) wins on one step. The bet is limited by what could happen, not by what did. *)
Definition winnings (fee : Z) (bet : observation -> action -> Z) (e : pair) (t : step) : Z :=
  let '(x, a, r, x') := t in
  let p := grid (class (fst e) x a) in
  let residual := Z.min ONE (r + top (snd e) x') - p in
  let bet := admissible (bet x a) p fee in
  gain (bet * residual - fee * Z.abs bet).

Definition new_wealth (c : checker) (p : plan) (seen : episodes) : nat -> pair -> Z :=
  let fee := fee in
  remember_nat (seq 0 H) (fun h =>
    let steps := tally same_step (map (fun e => step_at h (snd e)) seen) in
    remember_pair (nth h (live c) []) (fun e => wealth c h e + total (winnings fee (pair_bet p h e) e) steps)).
Fixpoint spare (keep : nat -> pair -> bool) (h : nat) (layers : list (list pair)) :=
  match layers with [] => [] | layer :: rest => filter (keep h) layer :: spare keep (S h) rest end.
Definition first_factors (layers : list (list pair)) := nodup Nat.eq_dec (map fst (hd [] layers)).

Definition new_shortfall (c : checker) (p : plan) (seen : episodes) : nat -> account :=
  remember_nat (first_factors (live c)) (fun i =>
    settle (upper_wager p i) (tally Z.eq_dec (map (fun e => ONE - top i (first_observation (snd e))) seen)) (shortfall c i)).
(* V* is at most the largest bound of a survivor. The 1/ONE is for the rounding of predictions. *)
Definition new_upper (c : checker) (shortfall : estimates) (firsts : list nat) : Q :=
  match firsts with [] => upper c | _ => Qmin (upper c) (1 - least shortfall firsts + (1 # Z.to_pos ONE) + zeta) end.

(* A policy's account is opened by the first bet on it. Only episodes with no detour count. *)
Definition own_returns (seen : episodes) : list Z :=
  flat_map (fun e => match fst e with None => [grid (earned (snd e))] | Some _ => [] end) seen.
Fixpoint deposit (g : factors) (u : account -> account) (accounts : list (factors * account)) :=
  match accounts with
  | [] => [(g, u new_account)]
  | (g', a) :: rest => if same_factors g g' then (g, u a) :: rest else (g', a) :: deposit g u rest
  end.
Definition new_returns (c : checker) (p : plan) (seen : episodes) :=
  if bet_of (lower_wager p) =? 0 then returns c
  else deposit (played p) (settle (lower_wager p) (tally Z.eq_dec (own_returns seen))) (returns c).
Fixpoint return_at_least (d : Q) (g : factors) (k : positive) (accounts : list (factors * account)) : Q :=
  match accounts with
  | [] => 0%Q
  | (g', a) :: rest =>
      if same_factors g g' then mean_at_least a (T (lower_share d k)) else return_at_least d g (k + 1) rest
  end.

Definition check (c : checker) (p : plan) (seen : episodes) : checker :=
  let wealth := new_wealth c p seen in
  let enough := T (pair_share (share c)) in
  let live := trim (spare (fun h e => wealth h e <? enough) 0 (live c)) in
  let shortfall := new_shortfall c p seen in
  let enough := T (upper_share (share c)) in
  let returns := new_returns c p seen in
  let bound := return_at_least (share c) (played p) 1 returns in
  let no_better := match first_factors live with [] => true | _ => Qle_bool bound (lower c) end in
  {| share := share c; reserve := reserve c; live := live; wealth := wealth; shortfall := shortfall; returns := returns;
     upper := new_upper c (fun i => mean_at_least (shortfall i) enough) (first_factors live);
     lower := if no_better then lower c else bound;
     chosen := if no_better then chosen c else played p |}.
End Checker.

Definition fresh share reserve live upper lower chosen : checker :=
  {| share := share; reserve := reserve; live := live; wealth := fun _ _ => 0; shortfall := fun _ => new_account;
     returns := []; upper := upper; lower := lower; chosen := chosen |}.
Definition begin (delta d : Q) (F : list (list pair)) (first : factors) := fresh d (Qred (delta - d)) F 1 0 first.
(* Forget all wealth, if the reserve can pay for that. The survivors and the bounds stay. *)
Definition restart (d : Q) (c : checker) :=
  if Qle_bool d 0 || negb (Qle_bool d (reserve c)) then c
  else fresh d (Qred (reserve c - d)) (live c) (upper c) (lower c) (chosen c).

Inductive verdict := Refuted | Certified | Undecided.
Definition verdict_of (eps : Q) (c : checker) : verdict :=
  match hd [] (live c) with
  | [] => Refuted
  | _ => if Qle_bool (lower c) (upper c) then if Qle_bool (upper c - lower c) eps then Certified else Undecided else Refuted
  end.

(** * Thresholds given as a list of (alpha, threshold) *)

Definition suffices (claim : Q * Z) : bool := ln_at_most (2 ^ 32) (/ fst claim) (snd claim # Z.to_pos (ONE * ONE)).
(* Where no listed threshold suffices, 1/alpha stands in for its logarithm. *)
Definition vetted (claimed : list (Q * Z)) : Q -> Z :=
  let good := filter suffices claimed in
  fun alpha => match find (fun claim => Qeq_bool (fst claim) alpha) good with
  | Some claim => snd claim
  | None => ONE * ONE * Qceiling (/ alpha)
  end.
