(* Finite probability distributions. Definitions only. *)
From Coq Require Export Reals List.
Export ListNotations.
Open Scope R_scope.

(* Outcomes with their weights. It is proper if these are not negative and sum to 1. *)
Definition distribution (A : Type) := list (R * A).
Fixpoint E {A} (d : distribution A) (f : A -> R) : R :=
  match d with [] => 0 | (w, a) :: rest => w * f a + E rest f end.
Definition proper {A} (d : distribution A) := (forall w a, In (w, a) d -> 0 <= w) /\ E d (fun _ => 1) = 1.
Definition possible {A} (d : distribution A) (a : A) := exists w, In (w, a) d /\ 0 < w.

(* An event is any proposition. Deciding one is an axiom of the standard reals already. *)
Definition indicator (P : Prop) : R := if ClassicalDedekindReals.sig_not_dec P then 1 else 0.
Definition Pr {A} (d : distribution A) (P : A -> Prop) := E d (fun a => indicator (P a)).
(* With high probability: P fails with probability at most delta. *)
Definition whp {A} (d : distribution A) (delta : R) (P : A -> Prop) := Pr d (fun a => ~ P a) <= delta.

(* [ret a] is surely a. [bind d k] draws a from d, and then draws from [k a]. *)
Definition ret {A} (a : A) : distribution A := [(1, a)].
Definition scale {A} c (d : distribution A) : distribution A := map (fun p => (c * fst p, snd p)) d.
Definition bind {A B} (d : distribution A) (k : A -> distribution B) : distribution B :=
  flat_map (fun p => scale (fst p) (k (snd p))) d.

(* n independent draws. *)
Fixpoint iid {X} (d : distribution X) (n : nat) : distribution (list X) :=
  match n with O => ret [] | S n => bind d (fun x => bind (iid d n) (fun l => ret (x :: l))) end.
(* Each of 0, ..., n - 1 with probability 1/n. *)
Definition uniform (n : nat) : distribution nat := map (fun a => (/ INR n, a)) (seq 0 n).

(* Adaptive sampling. A move is chosen, at random, from all earlier moves and outcomes. Its outcome is drawn from
   [answer], and updates the state c. The result lists the state after each of n moves, so it covers any rule for stopping. *)
Fixpoint adaptively {C Move Outcome} (answer : Move -> distribution Outcome) (update : C -> Move -> Outcome -> C)
    (choose : list (Move * Outcome) -> distribution Move) (n : nat) past (c : C) : distribution (list C) :=
  match n with
  | O => ret []
  | S n => bind (choose past) (fun m => bind (answer m) (fun seen => let c := update c m seen in
           bind (adaptively answer update choose n ((m, seen) :: past) c) (fun later => ret (c :: later))))
  end.
