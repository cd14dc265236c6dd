(* What a learner is told, what it may ask of the world, and its arithmetic.
   Definitions only, all executable: rationals, and no reals. *)
From Coq Require Export QArith Qabs Qminmax List.
From Coq Require Import FMapPositive.
Export ListNotations.

Definition observation := BinNums.N.
Notation action := nat (only parsing).                   (* 0 to K - 1 *)
Notation path := (list nat) (only parsing).              (* actions from the start *)
Notation transition := (observation * nat * Q)%type.      (* x, a, r *)
Definition regressor := observation -> action -> Q.
Notation survivors := (list nat) (only parsing).         (* regressors, by their number *)
Definition estimates := nat -> Q.                        (* one for each survivor *)
Definition counts (X : Type) := list (X * positive).     (* a sample: how often each outcome was drawn *)

(* H levels, K actions, at most M states a level, and a class of N regressors. *)
Class setting := { H : nat; K : nat; M : nat; N : nat; class : nat -> regressor }.

(* A program returns, or stops at a cap, or asks for n episodes and goes on with the answer.
   F, the survivors at that point, is only there for a replay to compare. *)
Inductive program (A : Type) :=
| Return (result : A)
| Stop (F : survivors)
| Observe (F : survivors) (p : path) (n : positive) (go_on : counts observation -> program A)
| Explore (F : survivors) (p : path) (n : positive) (go_on : counts transition -> program A)
| Rollout (F : survivors) (f : nat) (n : positive) (keep : nat) (go_on : Q -> list path -> program A).
Arguments Return {A}. Arguments Stop {A}. Arguments Observe {A}. Arguments Explore {A}. Arguments Rollout {A}.

Fixpoint and_then {A B} (first : program A) (rest : A -> program B) : program B :=
  match first with
  | Return a => rest a
  | Stop F => Stop F
  | Observe F p n k => Observe F p n (fun sample => and_then (k sample) rest)
  | Explore F p n k => Explore F p n (fun sample => and_then (k sample) rest)
  | Rollout F f n keep k => Rollout F f n keep (fun total paths => and_then (k total paths) rest)
  end.
Notation "'do' x <- first ; rest" := (and_then first (fun x => rest))
  (at level 200, x pattern, first at level 100, rest at level 200).

(* Thresholds hold roots and logarithms, so a program has one as the test "q is at most it". *)
Definition threshold := Q -> bool.
Definition at_most (bound : Q) : threshold := fun q => Qle_bool q bound.

(* The best of the first n actions at x, and the first of them in a tie. *)
Fixpoint greedy (n : nat) (f : regressor) (x : observation) : action :=
  match n with O => O | S a => let b := greedy a f x in if Qle_bool (f x a) (f x b) then b else a end.

(* The mean of u over a sample of size n. [add] is addition that keeps denominators short. *)
Definition add (a b : Q) : Q :=
  if Pos.eqb (Qden a) (Qden b) then (Qnum a + Qnum b) # Qden a else Qred (a + b).
Fixpoint weighted_sum {X} (u : X -> Q) (sample : counts X) : Q :=
  match sample with
  | [] => 0
  | [(x, count)] => (Zpos count # 1) * u x
  | (x, count) :: rest => add ((Zpos count # 1) * u x) (weighted_sum u rest)
  end.
Definition average {X} (u : X -> Q) (n : positive) (sample : counts X) : Q := weighted_sum u sample * (1 # n).

Definition least (u : estimates) (F : survivors) : Q := fold_right (fun f => Qmin (u f)) (u (hd O F)) F.
Definition greatest (u : estimates) (F : survivors) : Q := fold_right (fun f => Qmax (u f)) (u (hd O F)) F.

(* The function u itself, with its values on F computed once. *)
Definition tabulate (F : survivors) (u : estimates) : estimates :=
  let table := fold_right (fun f => PositiveMap.add (Pos.of_succ_nat f) (u f)) (PositiveMap.empty Q) F in
  fun f => match PositiveMap.find (Pos.of_succ_nat f) table with Some q => q | None => u f end.

(* A list of draws as counts. *)
Section Tally.
Context {X : Type} (same : forall x y : X, {x = y} + {x <> y}).
Fixpoint count_one (x : X) (sample : counts X) : counts X :=
  match sample with
  | [] => [(x, 1%positive)]
  | (y, count) :: rest => if same x y then (y, Pos.succ count) :: rest else (y, count) :: count_one x rest
  end.
Definition tally (draws : list X) : counts X := fold_right count_one [] draws.
End Tally.
Definition same_observation : forall x y : observation, {x = y} + {x <> y} := N.eq_dec.
Definition same_transition (x y : transition) : {x = y} + {x <> y}.
Proof. repeat decide equality. Defined.
Definition same_path : forall p q : path, {p = q} + {p <> q} := list_eq_dec Nat.eq_dec.
