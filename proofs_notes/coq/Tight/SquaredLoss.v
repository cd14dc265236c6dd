(* Steps 1 and 2 of tight.md: how a regressor's squared loss concentrates, measured against that of f*. *)
From Lsvee Require Export Model.Estimation Model.Residuals.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma exp_1_at_least : 8 / 3 <= exp 1.
Proof.
  assert (double : forall x q r, q <= exp (x / 2) -> 0 <= q -> r <= q * q -> r <= exp x).
  { intros x q r ? ? ?. replace x with (x / 2 + x / 2) by lra. rewrite exp_plus. nra. }
  apply (double _ (1635 / 1000)); [|lra..]. apply (double _ (1279 / 1000)); [|lra..].
  apply (double _ (11309 / 10000 + 4 / 100000)); [|lra..]. apply (double _ (106347 / 100000)); [|lra..].
  apply (double _ (33 / 32)); [|lra..]. eapply Rle_trans; [|apply exp_ineq1_le]. lra.
Qed.

Lemma exp_below_chord u : 0 <= u <= 1 -> exp (- u) <= 1 - 5 / 8 * u.
Proof.
  intros Range. replace (- u) with (- (1) * u) by ring. eapply Rle_trans; [now apply exp_chord|].
  pose proof (Exponential.exp_inv 1). pose proof exp_1_at_least. pose proof (exp_pos (- (1))).
  assert (exp (- (1)) <= 3 / 8) by nra. nra.
Qed.

Section SquaredLoss.
Context {told : setting} {hidden : world} {assumed : assumptions}.
Variables (eta : nat) (s : state) (F : survivors) (children : nat -> estimates) (phi : R).
Hypotheses (Reach : reachable (S eta) s) (Alive : alive F).
Hypothesis condition_1 : forall a, (a < K)%nat -> accurate (children a) F eta (next s a) phi.

Notation Delta := (residual s children).
Definition excess_loss f t := Q2R (td_loss children f t) - Q2R (td_loss children f_star t).
Definition empirical_risk n draws f := average (td_loss children f) n (tally same_transition draws).

Lemma Delta_star_small x a : possible (emit s) x -> (a < K)%nat -> Delta f_star x a ^ 2 <= phi ^ 2.
Proof.
  intros Seen Action. pose proof (residual_star eta s F children phi Reach (proj1 Alive) condition_1 x a Seen Action). nra.
Qed.
Lemma Delta_range f x a : In f F -> (a < K)%nat -> -2 <= Delta f x a <= 1.
Proof.
  intros Member Action. destruct (condition_1 a Action f Member) as [Range _]. pose proof (class_range f x a).
  assert (0 <= E (reward s x a) Q2R <= 1) by (split; [apply E_ge|apply E_le]; auto; apply reward_range).
  unfold residual; lra.
Qed.

(* Given (x, a) the excess loss is affine in the reward, so Hoeffding's lemma applies. *)
Lemma mgf_given_action lambda f x a :
  E (reward s x a) (fun r => exp (- lambda * excess_loss f (x, a, r))) <=
  exp (- lambda * (Delta f x a ^ 2 - Delta f_star x a ^ 2) + lambda ^ 2 * (Delta f x a - Delta f_star x a) ^ 2 / 2).
Proof.
  unfold residual. set (u := Q2R (class f x a) - _). set (v := Q2R (class f_star x a) - _).
  rewrite (E_ext _ _ (fun r => exp (- lambda * (u ^ 2 - v ^ 2)) * exp (2 * lambda * (u - v) * Q2R r))), E_mult.
  - eapply Rle_trans; [apply Rmult_le_compat_l; [left; apply exp_pos|apply hoeffding_lemma; eauto using reward_range]|].
    rewrite <- exp_plus. right; f_equal; field.
  - intros r. rewrite <- exp_plus; f_equal. unfold excess_loss, td_loss, u, v. autorewrite with q2r. ring.
Qed.
Lemma mgf_for_survival f : E (exploration s) (fun t => exp (- (1) * excess_loss f t)) <= exp (2 * phi ^ 2).
Proof.
  rewrite E_exploration. apply E_le; auto; intros x Seen. apply E_le; auto; intros a Action%possible_uniform.
  eapply Rle_trans; [apply mgf_given_action|apply exp_mono].
  pose proof (pow2_ge_0 (Delta f x a + Delta f_star x a)). pose proof (Delta_star_small x a Seen Action). lra.
Qed.
Lemma mgf_for_error f : In f F ->
  E (exploration s) (fun t => exp (- (1 / 3) * excess_loss f t)) <= exp (phi ^ 2 / 2 + - (5 / 32) * mean_square s children f).
Proof.
  intros Member. pose proof (exp_pos (phi ^ 2 / 2)).
  apply Rle_trans with (exp (phi ^ 2 / 2) * (1 + - (5 / 32) * mean_square s children f));
    [|rewrite exp_plus; apply Rmult_le_compat_l; [lra|apply exp_ineq1_le]].
  unfold mean_square. rewrite E_exploration, <- E_affine, <- E_mult by auto. apply E_mono; auto; intros x Seen.
  rewrite <- E_affine, <- E_mult by auto. apply E_mono; auto; intros a Action%possible_uniform.
  apply Rle_trans with (exp (phi ^ 2 / 2 + - (Delta f x a ^ 2 / 4))).
  - eapply Rle_trans; [apply mgf_given_action|apply exp_mono].
    pose proof (pow2_ge_0 (Delta f x a / 6 + Delta f_star x a / 3)). pose proof (Delta_star_small x a Seen Action). lra.
  - rewrite exp_plus. apply Rmult_le_compat_l; [lra|]. pose proof (Delta_range f x a Member Action).
    eapply Rle_trans; [apply exp_below_chord; nra|lra].
Qed.

Lemma excess_risk_likely lambda (c : nat -> R) n L delta : 0 < delta -> ln (INR N / delta) <= L ->
  (forall f, In f F -> E (exploration s) (fun t => exp (- lambda * excess_loss f t)) <= exp (c f)) ->
  whp (iid (exploration s) (Pos.to_nat n)) delta (fun draws => forall f, In f F ->
    - lambda * (Q2R (empirical_risk n draws f) - Q2R (empirical_risk n draws f_star)) <= c f + L / size n).
Proof.
  intros Share Large Mgf. apply class_union with (c := 1) (z := L); auto; [apply Alive|lra|now rewrite Rmult_1_l|].
  intros f Member. pose proof (size_pos n). eapply Rle_trans; [|eapply Rle_trans;
    [eapply (chernoff (exploration s)) with (n := Pos.to_nat n) (s := c f + L / size n); [auto|lia|now apply (Mgf f)]|]].
  - apply Pr_mono; auto; intros draws _. unfold empirical_risk, excess_loss. rewrite !average_tally.
    unfold mean; rewrite sum_over_minus. lra.
  - rewrite Rmult_1_l. right; f_equal; field; lra.
Qed.

(* For any n, f* is within the margin of every regressor, except with probability N exp(-L).
   claims: tight.survival_event *)
Lemma star_within_margin n L delta : 0 < delta -> ln (INR N / delta) <= L ->
  whp (iid (exploration s) (Pos.to_nat n)) delta (fun draws => forall f, In f F ->
    Q2R (empirical_risk n draws f_star) - Q2R (empirical_risk n draws f) <= 2 * phi ^ 2 + L / size n).
Proof.
  intros Share Large. eapply whp_mono;
    [auto|exact (excess_risk_likely 1 _ n L delta Share Large (fun f _ => mgf_for_survival f))|lra|].
  intros draws _ Good f ?%Good; lra.
Qed.
(* A regressor's excess risk bounds its squared error, except with probability N exp(-L).
   claims: tight.error_event *)
Lemma risk_bounds_error n L delta : 0 < delta -> ln (INR N / delta) <= L ->
  whp (iid (exploration s) (Pos.to_nat n)) delta (fun draws => forall f, In f F ->
    15 * mean_square s children f - 32 * (Q2R (empirical_risk n draws f) - Q2R (empirical_risk n draws f_star))
    <= 48 * phi ^ 2 + 96 * (L / size n)).
Proof.
  intros Share Large. eapply whp_mono; [auto|exact (excess_risk_likely _ _ n L delta Share Large mgf_for_error)|lra|].
  intros draws _ Good f ?%Good; lra.
Qed.
(* On that event, a regressor whose risk is within the margin of that of f* has a small squared error.
   claims: tight.error *)
Lemma survivor_error f excess rate : 15 * mean_square s children f - 32 * excess <= 48 * phi ^ 2 + 96 * rate ->
  excess <= 2 * phi ^ 2 + rate -> 15 * mean_square s children f <= 112 * phi ^ 2 + 128 * rate.
Proof. lra. Qed.
End SquaredLoss.
