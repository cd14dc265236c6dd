(* The tight schedule given as numbers, and a test of whether they meet its theorem's hypotheses. Definitions only. *)
From Coq Require Import String.
From Lsvee Require Export Algorithm.Numbers.

(* Decides a sqrt k + b <= 0, by comparing squares. *)
Definition surd_nonpositive (k a b : Q) : bool :=
  if Qle_bool a 0 then Qle_bool b 0 || Qle_bool (b * b) (a * a * k) else Qle_bool b 0 && Qle_bool (a * a * k) (b * b).
(* sqrt k is between this and the next multiple of 1/unit. *)
Definition root_floor (k : nat) (unit : positive) : Z := Z.sqrt (Z.of_nat k * (Zpos unit * Zpos unit)).

Section Tight.
Context {told : setting}.

(* The theorem leaves no room to round the threshold of CONSENSUS, so it is decided exactly.
   x and y are q and eps over one denominator. *)
Definition tight_test (eps : Q) (eta : nat) : threshold := fun q =>
  let x := inject_Z (Zpos (Qden eps) * Qnum q) in let y := inject_Z (Qnum eps * Zpos (Qden q)) in
  surd_nonpositive (whole K) (35 * whole H * x - 10 * whole eta * y) (20 * whole H * x - (6 * whole eta - 2) * y).
Definition tight_of (eps : Q) (v : numbers) : schedule :=
  let first := first_search v in
  let plan := {| n_test := test_episodes first; n_train := train_episodes first;
                 eps_test := tight_test eps; margin := at_most (margin_value first) |} in
  {| at_root := plan; on_demand := plan; n1 := policy_episodes v; n2 := kept_paths v;
     eps_demand := at_most (demand_value v); iterations := policy_tests v; repeats := trains_again v |}.

Fixpoint prefix_count (J : Z) (l : nat) : Z :=
  match l with O => 0 | S shorter => prefix_count J shorter + Z.min (Z.of_nat K ^ Z.of_nat l) J end.
Definition call_count (v : numbers) : Z :=
  1 + Z.of_nat M * (Z.of_nat H - 1) + prefix_count (Z.of_nat (policy_tests v) - 1) (H - 1).
Definition episode_count (v : numbers) : Z :=
  call_count v * (Zpos (train_episodes (first_search v)) + Z.of_nat K * Zpos (test_episodes (first_search v)))
  + Z.of_nat (policy_tests v) * Zpos (policy_episodes v).

Definition phi_squared (eps root : Q) : Q := let phi := Qred (eps / (5 * whole H * (7 * root + 4))) in phi * phi.
Definition tight_search_checks (eps delta T : Q) (v : search_numbers) : checks :=
  let n_test := test_episodes v in let n_train := train_episodes v in
  let unit := (Pos.max n_test n_train * 2 ^ 64)%positive in let root := root_floor K unit in
  let low := phi_squared eps (root + 1 # unit) in let high := phi_squared eps (root # unit) in
  let events := 4 * whole N * T * (whole K + 2) / delta in
  [("n_test", ln_at_most n_test events (2 * low * (Zpos n_test # 1)));
   ("n_train", ln_at_most n_train events (2 * low * (Zpos n_train # 1)));
   ("margin", ln_at_most n_train events ((margin_value v - 2 * high) * (Zpos n_train # 1))
              && Qle_bool (margin_value v) ((81 # 20) * low))]%string.
(* The numbers that [tight_of] passes over are the ones that it uses, the thresholds to 60 bits. *)
Definition same_search (first v : search_numbers) : bool :=
  Pos.eqb (test_episodes v) (test_episodes first) && Pos.eqb (train_episodes v) (train_episodes first)
  && Qeq_bool (margin_value v) (margin_value first)
  && forallb (fun i => Qeq_bool (nth i (eps_tests v) 0) (nth i (eps_tests first) 0)) (seq 0 (H - 1)).
Definition same_tests (eps : Q) (v : search_numbers) : bool :=
  forallb (fun eta => let q := nth (eta - 1) (eps_tests v) 0 in
    tight_test eps eta ((2 ^ 60 - 1 # 2 ^ 60) * q) && negb (tight_test eps eta ((2 ^ 60 + 1 # 2 ^ 60) * q))) (seq 1 (H - 1)).
Definition tight_checks (eps delta : Q) (v : numbers) : checks :=
  let n1 := policy_episodes v in let tests := whole (policy_tests v) in
  let mean := eps * (tests - 1) / 5 in let excess := mean - (whole M * (whole H - 1) - 1) in
  [("positive sizes", negb (Qle_bool eps 0) && negb (Qle_bool delta 0) && Qle_bool delta 1
                      && Nat.ltb 0 H && Nat.ltb 0 K && Nat.ltb 0 M && Nat.ltb 0 (policy_tests v));
   ("iterations", Nat.leb H 1 || negb (Qle_bool excess 0) && ln_at_most n1 (4 / delta) (excess * excess / (2 * mean)));
   ("n1", ln_at_most n1 (8 * tests / delta) ((Zpos n1 # 512) * eps * eps));
   ("n2", Nat.eqb (kept_paths v) 1);
   ("epsilon_demand", Qeq_bool (demand_value v) (2 * eps / 3));
   ("repeats", negb (trains_again v));
   ("epsilon_test", same_tests eps (first_search v));
   ("later searches", same_search (first_search v) (later_search v))]%string
  ++ tight_search_checks eps delta (inject_Z (call_count v)) (first_search v).
End Tight.
