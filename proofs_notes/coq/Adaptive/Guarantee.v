(* Steps 4 and 5 of adaptive.md: the loop, and its fallback. *)
From Coq Require Import Permutation.
From Lsvee Require Export Adaptive.Steps.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma rounds_induction {S A} (Enough : nat -> (S -> program A) -> Prop) round :
  (forall r after, Enough r after -> Enough (1 + r)%nat (fun now => round after now)) ->
  forall rounds r after, Enough r after -> Enough (Pos.to_nat rounds + r)%nat (fun now => at_most_rounds rounds round after now).
Proof.
  intros Round. induction rounds as [half IH|half IH|]; intros r after After; cbn [at_most_rounds]; [| |now apply Round].
  - replace (_ + r)%nat with (1 + (Pos.to_nat half + (Pos.to_nat half + r)))%nat by lia. now apply Round, IH, IH.
  - replace (_ + r)%nat with (Pos.to_nat half + (Pos.to_nat half + r))%nat by lia. now apply IH, IH.
Qed.
Lemma sorting_permutes paths : Permutation paths (fold_right insert_path [] paths).
Proof.
  induction paths as [|p paths IH]; [easy|]. cbn [fold_right]. rewrite IH at 1. clear IH.
  induction (fold_right _ _ _) as [|q rest IH]; cbn [insert_path]; [easy|]. destruct orb; [|easy].
  rewrite <- IH. constructor.
Qed.

Section Guarantee.
Context {told : setting} {hidden : world} {assumed : assumptions}.

Lemma deepest_first_spec taken : Forall (fun p => Forall valid (prefixes p)) taken ->
  Forall valid (deepest_first taken) /\ (length (deepest_first taken) <= length taken * H)%nat.
Proof.
  intros Valid. unfold deepest_first. rewrite <- sorting_permutes. set (all := flat_map _ _).
  assert (Among : incl (nodup same_path all) all) by (intros p; apply nodup_In). split.
  - apply (incl_Forall Among), Forall_flat_map. eapply Forall_impl; [|exact Valid]. auto using valid_root.
  - etransitivity; [exact (NoDup_incl_length (NoDup_nodup _ _) Among)|]. pose proof H_positive as Deep. unfold all; clear - Deep.
    induction taken; cbn [flat_map length app]; rewrite ?app_length, ?prefixes_length; lia.
Qed.

Variables (s : adaptive_schedule) (eps delta : Q).
Hypotheses (Eps : 0 < Q2R eps) (Delta : 0 < Q2R delta <= 1) (Fits : adaptive_parameters (Q2R eps) (Q2R delta) s).

(* [go_on] succeeds from wherever fewer than r episodes of the budget are left. Half of delta is kept for the fallback. *)
Definition finishes (r : nat) (go_on : progress -> program (nat * survivors)) := forall now b,
  alive (remaining now) -> (spent now <= Zpos (certificate_budget s) < spent now + Z.of_nat r)%Z ->
  Q2R delta / 2 + shares_from delta (step now) <= b ->
  safe (go_on now) (IZR (spent now)) b (fun '(f, _) t' b' =>
    optimal (Q2R eps) f /\ t' <= 2 * tight_episodes (fallback s) /\ 0 <= b').

Lemma round_finishes r go_on : finishes r go_on -> finishes (1 + r) (round s eps delta go_on).
Proof.
  intros Go_on [F j n m paths used] b; cbn [remaining spent step round]. intros Alive Within Budget.
  destruct (shares_telescope delta (proj1 Delta) j) as (Step & Later & Split). pose proof Fits as (_ & _ & Tight & Capped).
  pose proof (size_pos (certificate_budget s)). rewrite <- IZR_pos in *. set (training_cost := (Zpos paths * _ * _ * _)%Z).
  assert (0 <= training_cost)%Z by (repeat apply Z.mul_nonneg_nonneg; lia).
  destruct (Z.ltb_spec (Zpos (certificate_budget s)) (used + 2 * Zpos m + training_cost)) as [_|Affordable].
  { eapply safe_mono; [apply (tight_safe (Q2R eps) (Q2R delta / 2)); auto; lra|].
    intros [f G] t' b' (? & ? & ?). pose proof (IZR_le _ _ (proj1 Within)). split; [easy|lra]. }
  assert (Half : Q2R (step_delta delta j * (1 # 2)) = Q2R (step_delta delta j) / 2) by (rewrite (Q2R_mult (step_delta _ _)); unfold Q2R at 2; simpl; lra).
  eapply safe_then; [apply (certify_safe s eps delta); auto; lra|].
  intros [[[f upper] lower] taken] t1 b1 (Certified & Kept & [Valid Few]%deepest_first_spec & -> & ->).
  rewrite <- (IZR_pos m), <- mult_IZR, <- plus_IZR. destruct (Qleb_spec (upper - lower) eps) as [Closed|_].
  { apply safe_return. rewrite Q2R_minus in Closed.
    pose proof (IZR_le (used + 2 * Zpos m) (Zpos (certificate_budget s)) ltac:(lia)). unfold optimal in *; lra. }
  destruct orb; [apply (Go_on (Build_progress _ _ _ _ _ _)); cbn [remaining spent step]; [easy|lia|lra]|].
  eapply safe_then; [apply (train_steps_safe s eps delta) with (reserve := Q2R delta / 2); auto; lra|].
  intros [[G j'] used'] t2 b2 (Alive' & -> & Left & Used).
  assert (Z.of_nat (length (deepest_first taken)) * ((Z.of_nat K + 1) * Zpos n) <= training_cost)%Z.
  { unfold training_cost. rewrite <- (Z.mul_assoc (_ * _)). apply Z.mul_le_mono_nonneg_r; [lia|].
    assert (Z.of_nat (length taken) <= Zpos paths)%Z by lia. clear Kept Used Affordable; nia. }
  destruct existsb; apply (Go_on (Build_progress _ _ _ _ _ _)); cbn [remaining spent step]; auto; lia.
Qed.
End Guarantee.

Theorem adaptive_is_pac_proved : adaptive_is_pac.
Proof.
  intros told hidden assumed eps delta s F Eps Delta Alive Fits. apply safe_guarantees. eapply safe_mono.
  - refine (rounds_induction _ _ (round_finishes s eps delta Eps Delta Fits) _ O _ _ (Build_progress F _ _ _ _ 0) _ Alive _ _).
    + intros now b _ Within; lia.
    + cbn [spent]; lia.
    + unfold shares_from; simpl; lra.
  - intros [f G] t b; tauto.
Qed.
