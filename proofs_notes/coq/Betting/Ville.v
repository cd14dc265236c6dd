(* Ville's inequality for the checker. A capital is a sum of wealths, each times its share of delta, plus the
   shares not yet used. If a claim can only fail once the capital is 1, the first capital bounds its chance. *)
From Lsvee Require Export Betting.World.

Section Capital.
Context {told : setting} {hidden : world} (zeta : Q) (T : Q -> Z).

Definition funded (c : checker) := 0 < Q2R (share c) /\ 0 <= Q2R (reserve c).
(* [part] is the fraction of delta that it starts with. *)
Record supermartingale (part : R) (capital : checker -> R) : Prop := {
  reserve_kept : forall c, funded c -> part * Q2R (reserve c) <= capital c;
  starts_with : forall d left F U L g, capital (fresh d left F U L g) = part * (Q2R d + Q2R left);
  fair_round : forall c p, funded c ->
    E (play (played p) (detours p)) (fun seen => capital (check zeta T c p seen)) <= capital c }.

Lemma supermartingale_sum a b A B :
  supermartingale a A -> supermartingale b B -> supermartingale (a + b) (fun c => A c + B c).
Proof.
  intros [A1 A2 A3] [B1 B2 B3]; split.
  - intros c Funded; specialize (A1 c Funded); specialize (B1 c Funded); lra.
  - intros; rewrite A2, B2; lra.
  - intros c p Funded; rewrite E_plus; apply Rplus_le_compat; auto.
Qed.
Lemma proper_rounds choose n : (forall past, proper (choose past)) -> forall past c, proper (rounds zeta T choose n past c).
Proof. intros Proper; induction n; intros; cbn [rounds]; auto. apply proper_bind; auto; intros []; auto. Qed.

Theorem ville_always part capital (claim : list (list (nat * nat)) -> Q -> Q -> list nat -> Prop) delta F :
  let holds c := claim (live c) (upper c) (lower c) (chosen c) in
  0 <= part -> supermartingale part capital -> (forall first, claim F 1%Q 0%Q first) ->
  (forall c p seen, funded c -> holds c -> capital (check zeta T c p seen) < 1 -> holds (check zeta T c p seen)) ->
  always zeta T delta F (part * Q2R delta) holds.
Proof.
  intros holds Part [Kept Starts Fair] First Step choose n d first Proper Share.
  pose proof (fun n => proper_rounds choose n Proper) as Rounds.
  enough (From : forall past c, funded c -> holds c -> whp (rounds zeta T choose n past c) (capital c) (Forall holds)).
  { replace (part * Q2R delta) with (capital (begin delta d F first)) by (unfold begin; rewrite Starts; autorewrite with q2r; lra).
    apply From; [|apply First]. split; cbn [begin fresh share reserve]; autorewrite with q2r; lra. }
  assert (Sign : forall c, funded c -> 0 <= capital c) by (intros c Funded; specialize (Kept c Funded); destruct Funded; nra).
  unfold whp; induction n as [|n IH]; intros past c Funded Holds; cbn [rounds].
  { unfold Pr; rewrite E_ret; indicators; [exfalso|]; auto. }
  assert (Next : forall past c, funded c -> (capital c < 1 -> holds c) ->
    Pr (bind (rounds zeta T choose n past c) (fun later => ret (c :: later))) (fun all => ~ Forall holds all) <= capital c).
  { intros past' c' Funded' Holds'. destruct (Rlt_dec (capital c') 1) as [Small%Holds'|Large].
    - eapply Rle_trans; [|now apply (IH past')]. rewrite Pr_bind; apply E_mono; auto; intros later _.
      unfold Pr; rewrite E_ret; indicators; try lra. exfalso; auto.
    - eapply Rle_trans; [apply Pr_le1; auto|lra]. }
  rewrite Pr_bind; apply E_le; auto; intros [p|d'] _; rewrite Pr_bind.
  - eapply Rle_trans; [|now apply (Fair c p)]. apply E_mono; auto.
  - rewrite E_ret; unfold restart. destruct (Qleb_spec d' 0), (Qleb_spec d' (reserve c)); cbn [orb negb]; auto.
    rewrite Q2R_0 in *. eapply Rle_trans; [apply Next; [|easy]|].
    + split; cbn [fresh share reserve]; autorewrite with q2r; lra.
    + rewrite Starts; autorewrite with q2r. specialize (Kept c Funded); lra.
Qed.

(* A wealth that has not paid off its share is below the threshold. *)
Lemma below_threshold alpha w : high_enough T -> 0 < Q2R alpha -> Q2R alpha * exp w < 1 -> w < nats (T alpha).
Proof.
  intros High Pos Small. specialize (High alpha Pos). rewrite ln_Rinv in High by easy.
  assert (ln (Q2R alpha) + w < 0) by (apply exp_lt_inv; now rewrite exp_plus, exp_ln, exp_0).
  unfold nats, ONE in *; lra.
Qed.
End Capital.
