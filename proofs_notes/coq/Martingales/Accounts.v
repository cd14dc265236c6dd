(* An account bounds a mean from below: against any mu above the mean, its wealth is a supermartingale. *)
From Lsvee Require Export Martingales.World.

Definition worth (mu : R) (a : account) := exp (nats (evidence a) - mu * real (stake a)).
Definition growth (mu : R) (w : wager) (X : Z) :=
  nats (gain (bet_of w * (X - centre_of w))) + real (bet_of w) * (real (centre_of w) - mu).

Lemma worth_positive mu a : 0 < worth mu a.
Proof. apply exp_pos. Qed.
Lemma worth_new mu : worth mu new_account = 1.
Proof. unfold worth; cbn [new_account evidence stake]; now rewrite nats_0, real_0, Rmult_0_r, Rminus_0_r, exp_0. Qed.
Lemma worth_settle mu w values a :
  worth mu (settle w (tally Z.eq_dec values) a) = worth mu a * exp (sum_over (growth mu w) values).
Proof.
  assert (Scale : forall v, real v = 67108864 * nats v) by (unfold real, nats; intros; lra).
  unfold worth; rewrite <- exp_plus; f_equal; cbn [settle evidence stake].
  rewrite nats_plus, real_plus, (Scale (total _ _)), !total_tally.
  induction values as [|X values IH]; cbn [sum_over]; [lra|]. unfold growth at 1.
  rewrite nats_plus, nats_mult, (Scale (bet_of w)); lra.
Qed.

Theorem wager_fair {A} (d : distribution A) (X : A -> Z) mu w : proper d -> (forall a, 0 <= X a)%Z ->
  E d (fun a => real (X a)) <= mu -> E d (fun a => exp (growth mu w (X a))) <= 1.
Proof.
  intros Proper Sign Mean. destruct (largest_bet_safe (centre_of w)) as [Room Safe].
  assert (Bet : (0 <= bet_of w <= largest_bet (centre_of w))%Z) by (unfold bet_of, clamp; lia).
  assert (Centre : (0 <= centre_of w)%Z) by (unfold centre_of, clamp; lia).
  unfold growth; set (b := real (bet_of w)); set (c := real (centre_of w)). set (price := exp (b * (c - mu))).
  assert (0 <= b) by (rewrite <- real_0; now apply real_le). assert (0 < price) by apply exp_pos.
  apply Rle_trans with (E d (fun a => price * (1 - b * c + b * real (X a)))).
  - apply E_mono; auto; intros a _. rewrite exp_plus, Rmult_comm; apply Rmult_le_compat_l; [fold price; lra|].
    eapply Rle_trans; [apply gain_sound|autorewrite with units; fold b c; lra].
    specialize (Sign a); generalize dependent (LIMIT * ONE)%Z; nia.
  - rewrite E_mult, E_affine by auto. apply Rle_trans with (price * exp (- (b * (c - mu)))); [|apply Req_le, Exponential.exp_inv].
    apply Rmult_le_compat_l; [lra|].
    eapply Rle_trans; [|apply exp_ineq1_le]; nra.
Qed.

(* A wealth that has not paid off its share is below the threshold. *)
Lemma below_threshold T alpha w : high_enough T -> 0 < Q2R alpha -> Q2R alpha * exp w < 1 -> w < nats (T alpha).
Proof.
  intros High Pos Small. specialize (High alpha Pos). rewrite ln_Rinv in High by easy.
  assert (ln (Q2R alpha) + w < 0) by (apply exp_lt_inv; now rewrite exp_plus, exp_ln, exp_0).
  unfold nats, ONE in *; lra.
Qed.
Theorem account_bound T alpha mu a : high_enough T -> 0 < Q2R alpha -> 0 <= mu -> Q2R alpha * worth mu a < 1 ->
  Q2R (mean_at_least a (T alpha)) <= mu.
Proof.
  intros High Pos Sign Poor%(below_threshold T); auto. unfold mean_at_least.
  destruct (Z.ltb_spec 0 (stake a)) as [Staked|_]; [|now rewrite Q2R_0].
  unfold Q2R; cbn [Qnum Qden]; rewrite Z2Pos.id, mult_IZR by (unfold ONE; lia). apply IZR_lt in Staked.
  apply quotient_le; unfold nats, real, ONE in *; [lra|].
  apply Z.max_case; rewrite ?minus_IZR; nra.
Qed.
