(* The hypotheses can be met: a combination lock with three levels and two actions.

   The state is the level and whether every action so far was 1. Each state shows one of two observations by a
   fair coin. The last action pays 1 with probability 3/4 if all three were 1. Regressor 0 expects nothing,
   and so always plays action 0. Regressor 1 is the true one. *)
From Lsvee Require Export Paper.Rate.

Definition coin {A} (p : R) (heads tails : A) : distribution A := [(p, heads); (1 - p, tails)].
Lemma coin_proper {A} p (a b : A) : 0 <= p <= 1 -> proper (coin p a b).
Proof. split; [intros w x [[= <- _]|[[= <- _]|[]]]|simpl]; lra. Qed.
Lemma coin_possible {A} p (a b x : A) : possible (coin p a b) x -> x = a \/ x = b.
Proof. intros (w & [[= _ <-]|[[= _ <-]|[]]] & _); auto. Qed.

Definition pays (s : nat * bool) (a : action) := match s, a with (2%nat, true), 1%nat => true | _, _ => false end.
Definition sees (s : nat * bool) (noise : nat) : observation := N.of_nat (4 * fst s + 2 * noise + if snd s then 1 else 0).
Local Instance lock_class : setting := {|
  H := 3; K := 2; M := 2; N := 2;
  class f x a := match f, a with 1%nat, 1%nat => if N.odd x then (3 # 4)%Q else 0%Q | _, _ => 0%Q end |}.
#[local, refine] Instance lock : world := {|
  state := nat * bool; start := (O, true); next s a := (S (fst s), snd s && Nat.eqb a 1)%bool;
  emit s := coin (1 / 2) (sees s 0) (sees s 1);
  reward s _ a := if pays s a then coin (3 / 4) 1%Q 0%Q else ret 0%Q |}.
Proof.
  - intros; apply coin_proper; lra.
  - intros s _ a; destruct pays; [apply coin_proper; lra|auto].
  - intros s _ a r; destruct pays; [intros [->| ->]%coin_possible|intros <-%possible_ret]; unfold Q2R; simpl; lra.
Defined.

Lemma lock_levels eta s : reachable eta s -> (fst s + eta = 3)%nat.
Proof. induction 1; simpl in *; lia. Qed.
Lemma lock_payoff f eta : forall s e, possible (episode f eta s) e -> Q2R (payoff e) <= if (fst s <=? 2)%nat then 1 else 0.
Proof.
  induction eta as [|eta IH]; cbn [episode]; intros s e Draw.
  - apply possible_ret in Draw as <-; cbn [payoff]; rewrite Q2R_0; destruct Nat.leb; lra.
  - assert (Proper : forall eta s, proper (episode f eta s)) by (intros; apply episode_proper).
    apply possible_bind in Draw as (x & _ & Draw); auto. apply possible_bind in Draw as (r & Reward & Draw); auto.
    apply possible_bind in Draw as (rest & Later%IH & <-%possible_ret); auto. cbn [payoff]; rewrite Q2R_plus.
    pose proof (reward_range _ _ _ _ Reward). destruct s as [[|[|[|level]]] open]; simpl in Later, Reward |- *;
      try (apply possible_ret in Reward as <-; rewrite Q2R_0); lra.
Qed.
Lemma lock_value eta : forall level open, (level + eta = 3)%nat ->
  Vstar eta (level, open) = if (open && (0 <? eta)%nat)%bool then 3 / 4 else 0.
Proof.
  induction eta as [|eta IH]; intros level open Sum; [now destruct open|].
  cbn [Vstar reward lock]; rewrite E_const by apply (@emit_proper lock).
  cbn [best K lock_class next lock reward fst snd]; rewrite !IH by lia.
  destruct level as [|[|[|?]]], eta as [|eta], open; try lia; unfold Q2R; simpl; unfold Rmax; repeat destruct Rle_dec; lra.
Qed.

#[local, refine] Instance lock_assumptions : assumptions := {|
  level eta := [(3 - eta, true); (3 - eta, false)]%nat; f_star := 1 |}.
Proof.
  1-3: simpl; lia.
  - intros eta [level open] Sum%lock_levels; cbn [fst] in Sum. replace (3 - S eta)%nat with level by lia. destruct open; simpl; auto.
  - intros [|[|f]] x [|[|a]]; simpl; try destruct (BinNat.N.odd x); unfold Q2R; simpl; lra.
  - intros f e; apply (lock_payoff f 3 start).
  - intros eta [level open] x a Sum%lock_levels Seen%coin_possible Lt; cbn [fst next lock snd] in *. rewrite lock_value by lia.
    simpl in Lt. destruct level as [|[|[|?]]], eta as [|eta], a as [|[|?]]; try lia; destruct open, Seen as [-> | ->]; unfold Q2R; simpl; lra.
Defined.

Theorem hypotheses_can_be_met_proved : hypotheses_can_be_met.
Proof.
  exists lock_class, lock, lock_assumptions.
  destruct (printed_schedule (1 / 10)) with (delta := 1 / 10) as (s & Schedule & _); try (simpl; lra).
  exists s; split; [easy|split; [easy|split; [split; simpl; auto|]]].
  unfold optimal. change (Vstar H start) with (Vstar 3 (O, true)); rewrite lock_value by easy.
  enough (Nothing : value 0 3 start = 0) by (change H with 3%nat; cbn [andb Nat.ltb Nat.leb]; lra).
  rewrite !value_step; unfold value, Q2R; simpl; lra.
Qed.
