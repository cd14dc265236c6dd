(* The checker of `backups`, digit for digit. Definitions only. Numbers are in units of 1/ONE.
   A level goes by eta, the number of actions that are left after its own. The start is the level H. *)
From Coq Require Import Qround.
From Lsvee Require Export Algorithm.Betting.
Local Open Scope Z_scope.

(* [states_of x] has each decoder's state, or is None once the episode has ended. The class, M and N play no part. *)
Class decoding := { decoders : nat; most_states : nat; states_of : observation -> option (nat -> positive); pooled : bool }.

(** * A bound on ONE * log2 (w / ONE), for w >= ONE: from below if up = 0, and from above if up = 1 *)

Definition halve (up : Z) (p : Z * Z) : Z * Z := if 2 * ONE <=? fst p then (Z.div2 (fst p + up), snd p + 1) else p.
Definition square (up : Z) (p : Z * Z) : Z * Z := halve up (Z.shiftr (fst p * fst p + up * (ONE - 1)) 26, 2 * snd p).
Definition lg (up w : Z) : Z := snd (Nat.iter 26 (square up) (Nat.iter (Z.to_nat (Z.log2_up w)) (halve up) (w, 0))) + up.

(** * What the checker is given, and what it keeps *)

(* A step, with its reward rounded up. The start has no [here], and the last level has no [there]. *)
Record link := { its_level : nat; here : option observation; taken : nat; paid : Z; there : option observation }.
(* A decoder, a state and an action. *)
Notation cell := (nat * BinNums.N * nat)%type (only parsing).
(* A bound on Q* at a cell. Its bin has the cell's steps at which the splitter gives [part], or all of them if that is 0. *)
Record witness := { its_cell : cell; claimed : Z; its_bet : Z; part : BinNums.N }.
Record proposal := { splitter : nat; witnesses : list witness }.

(* A table policy is a list of rules h, d, z, a: after h actions, take a if decoder d gives z. The default is action 0. *)
Inductive request :=
| Exploring (actor : list transition -> observation -> action) (n : nat)
| Evaluating (rules : list nat) (w : wager) (n : nat)
| Proposing (tables : nat -> proposal).

Record books := {
  links : list link;
  shift : Z;                              (* the largest reward that was seen after an episode had ended *)
  accounts : list (list nat * account);   (* by policy, in the order of their first rounds *)
  optimum_at_most : Q;
  value_at_least : Q;
  best_rules : list nat }.
Definition new_books (first : list nat) := Build_books [] 0 [] 1 0 first.

Section Checker.
Context {told : setting} {given : decoding} (eps delta : Q) (T : Q -> Z).

(* 0 stands for the start and for an episode that has ended. *)
Definition latent (d : nat) (x : option observation) : BinNums.N :=
  match x with Some x => match states_of x with Some z => Npos (z d) | None => 0%N end | None => 0%N end.
Fixpoint by_rules (rules : list nat) (past : list transition) (x : observation) : action :=
  match rules with
  | h :: d :: z :: a :: rest =>
      if (if Nat.eqb h (length past) then N.eqb (N.of_nat z) (latent d (Some x)) else false) then a else by_rules rest past x
  | _ => O
  end.

Definition rounded_up (r : Q) : Z := ONE - grid (1 - r).
Fixpoint links_from (eta : nat) (e : list transition) : list link :=
  match eta, e with
  | S eta, (x, a, r) :: rest =>
      if states_of x then Build_link eta (Some x) a (rounded_up r) (first_observation rest) :: links_from eta rest else []
  | _, _ => []
  end.
Definition links_of (e : list transition) := Build_link H None 0 0 (first_observation e) :: links_from H e.
Fixpoint shift_of (e : list transition) : Z :=
  match e with [] => 0 | (x, _, r) :: rest => if states_of x then shift_of rest else rounded_up r end.

(** * The rule *)

(* Under pooling, a step before the last level serves every level but the start. *)
Definition serves (own eta : nat) : bool := ((own =? eta) || pooled && (0 <? own) && (own <? H) && (eta <? H))%nat%bool.
Definition in_bin (c : cell) (splitter : nat) (part : BinNums.N) (t : link) : bool :=
  let '(d, z, a) := c in
  if Nat.eqb (taken t) a then (latent d (here t) =? z)%N && ((part =? 0)%N || (latent splitter (here t) =? part)%N) else false.

Definition bets : list Z := filter (fun b => Qle_bool (eps * inject_Z ONE) (inject_Z b)) (map (fun k => 2 ^ Z.of_nat k) (seq 14 17)).
Definition test_count : Z := let most := Z.of_nat most_states in
  Z.of_nat (length bets) * (1 + Z.of_nat H * most * (1 + (Z.of_nat decoders - 1) * most)).
Definition bin_share : Q := (3 # 5) * delta / inject_Z test_count.
Definition needed : Z := lg 1 (Qceiling (inject_Z ONE / bin_share)).

Definition same_cell (a b : cell) : {a = b} + {a <> b}.
Proof. repeat decide equality. Defined.
Definition bound_of (w : witness) := clamp 0 ONE (claimed w).
Definition entry_at (p : proposal) (c : cell) : Z :=
  match find (fun w => if same_cell (its_cell w) c then true else false) (witnesses p) with Some w => bound_of w | None => ONE end.
(* The bound on V* with n actions left, by decoder and state. *)
Definition hope (shift : Z) (tables : nat -> proposal) (n : nat) : nat -> BinNums.N -> Z :=
  match n with
  | O => fun _ _ => 0
  | S eta => let p := tables eta in let states := nodup N.eq_dec (map (fun w => snd (fst (its_cell w))) (witnesses p)) in
      remember_nat (seq 0 decoders) (fun d => remember N.eq_dec N.succ_pos states (fun z =>
        if (z =? 0)%N then Z.min ONE (Z.of_nat n * shift) else fold_right (fun a => Z.max (entry_at p (d, z, a))) 0 (seq 0 K)))
  end.

(* Whichever decoder is right on the next level, the bin's wealth against the bound has reached the threshold. *)
Definition refutes (needed : Z) (ahead : nat -> BinNums.N -> Z) (steps : list link) (splitter : nat) (w : witness) : bool :=
  let bin := filter (in_bin (its_cell w) splitter (part w)) steps in let b := its_bet w in
  let price := lg 1 (ONE + divide_up (b * (ONE - bound_of w)) ONE) in
  existsb (Z.eqb b) bets && forallb (fun d =>
    let shortfalls := map (fun t => ONE - Z.min ONE (paid t + ahead d (latent d (there t)))) bin in
    needed <=? total (fun X => lg 0 (ONE + b * X / ONE) - price) (tally Z.eq_dec shortfalls)) (seq 0 decoders).
Definition accepts (c : books) (tables : nat -> proposal) : bool :=
  let needed := needed in
  forallb (fun eta => let p := tables eta in
    let proved := refutes needed (hope (shift c) tables eta) (filter (fun t => serves (its_level t) eta) (links c)) (splitter p) in
    (splitter p <? decoders)%nat && forallb (fun w => (bound_of w =? ONE) || proved w) (witnesses p))%bool (seq 0 (S H)).

(** * A move *)

Definition enter (c : books) (m : request) (seen : list (list transition)) : books :=
  let noted := Build_books (flat_map links_of seen ++ links c) (fold_right (fun e => Z.max (shift_of e)) (shift c) seen) in
  match m with
  | Exploring _ _ => noted (accounts c) (optimum_at_most c) (value_at_least c) (best_rules c)
  | Evaluating g w _ =>
      let accounts := deposit g (settle w (tally Z.eq_dec (map (fun e => grid (earned e)) seen))) (accounts c) in
      let bound := return_at_least T delta g 1 accounts in let better := Qle_bool (value_at_least c) bound in
      noted accounts (optimum_at_most c) (if better then bound else value_at_least c) (if better then g else best_rules c)
  | Proposing tables =>
      let bound := entry_at (tables H) (O, 0%N, O) # Z.to_pos ONE in
      noted (accounts c) (if accepts c tables then Qmin (optimum_at_most c) bound else optimum_at_most c) (value_at_least c) (best_rules c)
  end.
End Checker.
