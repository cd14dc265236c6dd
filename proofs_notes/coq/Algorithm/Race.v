(* The checker of `race`, digit for digit. Definitions only. The policies are those of [class 0] to [class (N - 1)]. *)
From Lsvee Require Export Algorithm.Betting.
Local Open Scope Z_scope.

(* The account (Some f, None) bounds V_f from below, (None, Some g) bounds 1 - V_g, and (Some f, Some g) their sum. *)
Notation key := (option nat * option nat)%type (only parsing).
Definition same_key (a b : key) : {a = b} + {a <> b}.
Proof. repeat decide equality. Defined.
Definition key_code (k : key) : positive :=
  let code f := match f with Some f => S f | None => O end in pair_key (code (fst k), code (snd k)).

(* A round is fixed before any of its episodes is drawn. [served] only says which accounts to compute once. *)
Record heat := { runner : nat; laps : nat; wager_on : key -> option wager; served : list key }.
(* Each account, with the best bound that it has given. *)
Definition standings := key -> account * Q.
Definition level_field : standings := fun _ => (new_account, 0%Q).

Section Checker.
Context {told : setting} (delta : Q) (T : Q -> Z).

Definition alike (g : nat) (e : list transition) : bool := forallb (fun '(x, a, _) => Nat.eqb a (policy g x)) e.
(* The return and 1 minus the return, on the grid. *)
Definition scored (e : list transition) := (grid (earned e), grid (1 - earned e), e).
Definition draw (k : key) (result : Z * Z * list transition) : Z :=
  let '(won, lost, e) := result in
  (if fst k then won else 0) + match snd k with Some g => if alike g e then lost else 0 | None => 0 end.
Definition race_share (k : key) : Q := if fst k then (3 # 10) * delta / whole N else (3 # 10) * delta.
Definition may_serve (f : nat) (k : key) : bool := match fst k with Some own => Nat.eqb own f | None => true end.

Definition race_round (c : standings) (p : heat) (seen : list (list transition)) : standings :=
  let results := map scored seen in
  remember same_key key_code (served p) (fun k =>
    match (if may_serve (runner p) k then wager_on p k else None) with
    | Some w => let (before, bound) := c k in
        let a := settle w (tally Z.eq_dec (map (draw k) results)) before in
        (a, Qmax bound (mean_at_least a (T (race_share k))))
    | None => c k
    end).

(* What a run answers when its leader is f. *)
Definition race_lower (c : standings) (f : nat) : Q := snd (c (Some f, None)).
Definition class_upper (c : standings) : Q := 1 - least (fun g => snd (c (None, Some g))) (seq 0 N).
Definition class_gap (c : standings) (f : nat) : Q :=
  let own := race_lower c f in
  fold_right (fun g gap => if Nat.eqb g f then gap
    else Qmax gap (1 - Qmax (own + snd (c (None, Some g))) (snd (c (Some f, Some g)))))%Q 0%Q (seq 0 N).
End Checker.
