(* The stages of fixed bets, which take over from a strategy of `betting`. Definitions only, all executable. *)
From Coq Require Import String List.
From Lsvee Require Export Algorithm.Betting.
Local Open Scope Z_scope.

(* What is left of a run: nothing, or a round and then what its episodes lead to. *)
Inductive course := Finished (c : checker) | Play (p : plan) (go_on : list (option (nat * nat) * list transition) -> course).

(* The survivor that starts with the factor i, and takes the first live pair at each level. *)
Definition ahead (i : nat) (layer : list (nat * nat)) : nat :=
  match find (fun e => Nat.eqb (fst e) i) layer with Some e => snd e | None => O end.
Fixpoint along (i : nat) (layers : list (list (nat * nat))) (h : nat) : nat :=
  match h with O => i | S h => ahead (along i layers h) (nth h layers []) end.
Definition route i layers : list nat := map (along i layers) (seq 0 (length layers)).
(* The first of the first factors with the least evidence of a shortfall. *)
Fixpoint first_least (u : nat -> Z) (items : list nat) : nat :=
  match items with [] => O | [i] => i | i :: rest => let j := first_least u rest in if u i <=? u j then i else j end.
Definition optimist (c : checker) := first_least (fun i => evidence (shortfall c i)) (first_factors (live c)).

Definition closed (eps : Q) (c : checker) := match verdict_of eps c with Undecided => false | _ => true end.
Definition same_layers := list_eq_dec (list_eq_dec same_pair).

Section Stages.
(* [sizes] splits each half of a stage into rounds, and P bounds the stages. *)
Context {told : setting} (zeta eps delta : Q) (T : Q -> Z) (P : nat) (sizes : list nat).

Definition accuracy : Q := let levels := Z.of_nat H in
  Qmin 1 (Qmax eps (2 * zeta + ((2 * levels * fee zeta + 80 * levels + 96) # Z.to_pos ONE))).
Definition stage_bet : Z := grid (accuracy / inject_Z (10 * Z.of_nat H + 12)).
Definition stage_share : Q := delta / inject_Z (20 * Z.of_nat P).

Definition no_wager := {| centre := 0; raw_bet := 0 |}.
Definition even_wager := {| centre := ONE / 2; raw_bet := stage_bet |}.
(* The first half bets on every first prediction. The second bets on g's return, and against every residual. *)
Definition first_half g n := Build_plan g (repeat None n) (fun _ _ _ _ => 0) (fun _ => even_wager) no_wager.
Definition second_half g n := Build_plan g (repeat None n) (fun _ _ _ _ => - stage_bet) (fun _ => no_wager) even_wager.

Fixpoint half (planned : nat -> plan) (stop : checker -> bool) (sizes : list nat) (c : checker) (next : checker -> course) :=
  match sizes with
  | [] => next c
  | n :: rest => Play (planned n) (fun seen =>
      let c := check zeta T c (planned n) seen in if stop c then next c else half planned stop rest c next)
  end.
Definition stage (c : checker) (next : checker -> course) : course :=
  half (first_half (route (hd O (first_factors (live c))) (live c))) (closed accuracy) sizes (restart stage_share c) (fun c =>
    if closed accuracy c then next c else
    half (second_half (route (optimist c) (live c)))
      (fun after => if same_layers (live after) (live c) then closed accuracy after else true) sizes c next).
Fixpoint stages (count : nat) (c : checker) : course :=
  match count with O => Finished c | S count => if closed accuracy c then Finished c else stage c (stages count) end.

(* A test of whether n episodes are enough for half a stage. *)
Definition stage_checks (n : Z) : checks := let d := stage_share in let room := n * stage_bet ^ 2 in
  [("n against the thresholds", forallb (fun alpha => T alpha <=? room)%Z [pair_share d; upper_share d; lower_share d 1]);
   ("n against Hoeffding's inequality", ln_at_most (2 ^ 32) (whole (S P) / d) (2 * room # Z.to_pos (ONE * ONE)))]%string.
End Stages.
