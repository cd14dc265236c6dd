(* A schedule given as numbers, and a test of whether they meet the hypotheses of Theorem 1. Definitions only. *)
From Coq Require Import String.
From Lsvee Require Export Algorithm.Lsvee.

(* [eps_tests] starts at one action left. *)
Record search_numbers := { test_episodes : positive; train_episodes : positive; eps_tests : list Q; margin_value : Q }.
Record numbers := {
  first_search : search_numbers; later_search : search_numbers;
  policy_episodes : positive; kept_paths : nat; demand_value : Q; policy_tests : nat; trains_again : bool }.
Definition search_of (v : search_numbers) : search := {|
  n_test := test_episodes v; n_train := train_episodes v;
  eps_test eta := at_most (nth (eta - 1) (eps_tests v) 0); margin := at_most (margin_value v) |}.
Definition schedule_of (v : numbers) : schedule := {|
  at_root := search_of (first_search v); on_demand := search_of (later_search v);
  n1 := policy_episodes v; n2 := kept_paths v; eps_demand := at_most (demand_value v);
  iterations := policy_tests v; repeats := trains_again v |}.

(* A lower bound on exp y, in units of 2^-bits: Taylor's series at y/2^16, squared 16 times. Every step rounds down. *)
Section Exp.
Local Open Scope Z_scope.
Variable bits : Z.
Definition times (a b : Z) := Z.shiftr (a * b) bits.
Fixpoint taylor (z : Z) (n : nat) : Z * Z := (* the last term, and the sum *)
  match n with
  | O => (2 ^ bits, 2 ^ bits)
  | S m => let (term, sum) := taylor z m in let term := times term z / Z.of_nat n in (term, sum + term)
  end.
Fixpoint squared (n : nat) (a : Z) := match n with O => a | S n => let b := squared n a in times b b end.
Definition exp_below (y : Q) : Z :=
  squared 16 (snd (taylor (Qnum y * 2 ^ bits / (Zpos (Qden y) * 2 ^ 16)) (Z.to_nat (bits / 10)))).
End Exp.
(* True only if ln x <= y. It can tell a sample size n from n - 1. Past 1000, y is cut down to keep exp y short. *)
Definition ln_at_most (n : positive) (x y : Q) : bool :=
  let bits := (Z.log2 (Zpos n) + 96)%Z in
  negb (Qle_bool x 0) && Qle_bool 0 y &&
  Qle_bool (x * inject_Z (2 ^ bits)) (inject_Z (exp_below bits (Qmin y 1000))).

Definition whole (n : nat) : Q := inject_Z (Z.of_nat n).
Definition checks := list (string * bool).
Definition unmet (all : checks) : list string := map fst (filter (fun check => negb (snd check)) all).
Definition under (name : string) (all : checks) : checks := map (fun check => (append name (fst check), snd check)) all.

Section Paper.
Context {told : setting}.
Definition paper_search_checks (eps delta : Q) (v : search_numbers) : checks :=
  let step := Qred (eps / (320 * whole H * whole H)) in (* sqrt K * phi *)
  let phi2 := Qred (step * step / whole K) in
  let test_delta := delta / (2 * whole M * whole K * whole H) in let train_delta := delta / (2 * whole M * whole H) in
  let n_test := test_episodes v in let n_train := train_episodes v in
  let L := (margin_value v - 2 * phi2) * (Zpos n_train # 22) in
  [("n_test", ln_at_most n_test (2 * whole N / test_delta) ((Zpos n_test # 2) * phi2));
   ("n_train", ln_at_most n_train (4 * whole N / train_delta) ((Zpos n_train # 24) * phi2));
   ("margin", ln_at_most n_train (2 * whole N / train_delta) L && negb (Qle_bool L 0)
              && Qle_bool L ((Zpos n_train # 24) * phi2));
   ("epsilon_test", forallb (fun eta => Qeq_bool (nth (eta - 1) (eps_tests v) 0) ((20 * whole eta - 5) * step))
                            (seq 1 (H - 1)))]%string.
Definition paper_checks (eps delta : Q) (v : numbers) : checks :=
  let half := delta / 2 in let MH := whole M * whole H in let n1 := policy_episodes v in let n2 := kept_paths v in
  [("positive sizes", negb (Qle_bool eps 0) && negb (Qle_bool delta 0) && Nat.ltb 0 H && Nat.ltb 0 K && Nat.ltb 0 M);
   ("epsilon_demand", Qeq_bool (demand_value v) (eps / 2));
   ("n1", ln_at_most n1 (6 * MH / half) ((Zpos n1 # 32) * eps * eps));
   ("n2", ln_at_most n1 (3 * MH / half) (whole n2 * eps / 8) && Nat.ltb 0 n2 && Z.leb (Z.of_nat n2) (Zpos n1));
   ("iterations", Nat.eqb (policy_tests v) (M * H)); ("repeats", trains_again v)]%string
  ++ under "first search: " (paper_search_checks eps half (first_search v))
  ++ under "later searches: " (paper_search_checks eps (half / (3 * MH * whole H * whole n2)) (later_search v)).
End Paper.
