(* Lemmas 1 and 2, and Theorem 3. *)
From Lsvee Require Export Model.Residuals Model.Estimation.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Definition variance {X} (d : distribution X) u := E d (fun x => (u x - E d u) * (u x - E d u)).
Lemma variance_le_square {X} (d : distribution X) u : proper d -> variance d u <= E d (fun x => u x * u x).
Proof.
  intros Proper; unfold variance; set (m := E d u).
  rewrite (E_ext _ _ (fun x => u x * u x + (m * m + -2 * m * u x))), E_plus, E_affine by (auto; intros; ring).
  fold m; pose proof (Rle_0_sqr m); unfold Rsqr in *; lra.
Qed.
Lemma size_formula x phi n : 0 < phi -> x / phi ^ 2 <= n -> x <= n * (phi * phi).
Proof. intros Phi Le. replace x with (x / phi ^ 2 * (phi * phi)) by (field; lra). apply Rmult_le_compat_r; nra. Qed.

Section TdElim.
Context {told : setting} {hidden : world} {assumed : assumptions}.

Section OneCall.
Variables (eta : nat) (s : state) (F : survivors) (children : action -> estimates) (phi : R).
Hypotheses (Reach : reachable (S eta) s) (Star : In f_star F) (Phi : 0 < phi).
Hypothesis condition1 : forall a, (a < K)%nat -> accurate (children a) F eta (next s a) phi.
Notation error := (mean_square s children).

(* The excess of f's squared loss over that of f*, on one draw. *)
Definition Y f (t : transition) := Q2R (td_loss children f t) - Q2R (td_loss children f_star t).

Lemma Y_is f x a r : Y f (x, a, r) =
  let u := Q2R (class f x a) - Q2R (children a f) - Q2R r in
  let v := Q2R (class f_star x a) - Q2R (children a f_star) - Q2R r in u * u - v * v.
Proof. unfold Y, td_loss; autorewrite with q2r; cbv zeta; ring. Qed.
Lemma loss_root_range f x a r : In f F -> (a < K)%nat -> 0 <= r <= 1 -> -2 <= Q2R (class f x a) - Q2R (children a f) - r <= 1.
Proof. intros I Lt ?; pose proof (class_range f x a); destruct (condition1 a Lt f I); lra. Qed.
Lemma Y_range f t : In f F -> possible (exploration s) t -> -4 <= Y f t <= 4.
Proof.
  destruct t as [[x a] r]; intros I (_ & Lt & Reward)%possible_exploration. rewrite Y_is.
  generalize (loss_root_range f x a _ I Lt Reward) (loss_root_range _ x a _ Star Lt Reward).
  generalize (Q2R (class f x a) - Q2R (children a f) - Q2R r) (Q2R (class f_star x a) - Q2R (children a f_star) - Q2R r).
  cbv zeta; intros; nra.
Qed.

(* The noise in r adds the same variance to both squares.
   claims: lemma1.mean *)
Lemma lemma1_mean f : E (exploration s) (Y f) = error f - error f_star.
Proof.
  unfold mean_square; rewrite E_exploration, <- E_minus; apply E_ext; intros x. rewrite <- E_minus; apply E_ext; intros a.
  unfold residual; set (u := Q2R (class f x a) - _); set (v := Q2R (class f_star x a) - _).
  rewrite (E_ext _ _ (fun r => u * u - v * v + 2 * (v - u) * Q2R r)), E_affine; auto; [ring|].
  intros r; rewrite Y_is; unfold u, v; cbv zeta; ring.
Qed.
(* Y is the difference of the two residuals, times a factor of size at most 4.
   claims: lemma1.variance *)
Lemma lemma1_variance f : In f F -> variance (exploration s) (Y f) <= 32 * E (exploration s) (Y f) + 64 * (phi * phi).
Proof.
  intros I. eapply Rle_trans; [apply variance_le_square; auto|]. rewrite lemma1_mean.
  pose proof (mean_square_star eta s F children phi Reach Star condition1).
  apply Rle_trans with (32 * (error f + error f_star)); [|lra].
  unfold mean_square; rewrite E_exploration, <- E_plus, <- E_mult. apply E_mono; auto; intros x _.
  rewrite <- E_plus, <- E_mult. apply E_mono; auto; intros a Lt%possible_uniform. apply E_le; auto; intros r Reward%reward_range.
  generalize (loss_root_range f x a _ I Lt Reward) (loss_root_range _ x a _ Star Lt Reward). rewrite Y_is; unfold residual.
  set (u := Q2R (class f x a) - _); set (v := Q2R (class f_star x a) - _); set (m := E _ Q2R). clearbody u v m; cbv zeta; intros ? ?.
  assert (Factor : (u + v - 2 * Q2R r) * (u + v - 2 * Q2R r) <= 16) by (assert (-4 <= u + v - 2 * Q2R r <= 4) by lra; nra).
  apply Rle_trans with ((u - v) * (u - v) * ((u + v - 2 * Q2R r) * (u + v - 2 * Q2R r))); [right; ring|].
  eapply Rle_trans; [apply Rmult_le_compat_l; [apply Rle_0_sqr|exact Factor]|].
  pose proof (Rle_0_sqr (u + v - 2 * m)); unfold Rsqr in *; lra.
Qed.

(* By Bernstein's inequality, with rate = L/n: f does not eliminate f*, and if f stays its excess loss is small.
   claims: lemma2.excess thm3.survival *)
Lemma lemma2 f n rate : In f F -> 0 < rate ->
  whp (iid (exploration s) (Pos.to_nat n)) (1 * exp (- (size n * rate))) (fun draws =>
    let gap := mean (Y f) (Pos.to_nat n) draws in let margin := 2 * (phi * phi) + 22 * rate in
    - margin <= gap /\ (gap <= margin -> E (exploration s) (Y f) <= 6 * (phi * phi) + 120 * rate)).
Proof.
  intros I Rate. pose proof (lemma1_mean f) as Mean; pose proof (lemma1_variance f I) as Variance.
  pose proof (mean_square_pos s children f); pose proof (mean_square_star eta s F children phi Reach Star condition1).
  assert (0 < phi * phi) by nra. pose proof (size_pos n).
  assert (Negated : E (exploration s) (fun t => -1 * Y f t) = -1 * E (exploration s) (Y f)) by apply E_mult.
  set (u := E (exploration s) (Y f) + 2 * (phi * phi)). assert (0 < u) by (unfold u; lra).
  assert (exists z, 0 <= z /\ z * z = 64 * rate * u) as (z & ? & ?).
  { exists (sqrt (64 * rate * u)); split; [apply sqrt_pos|apply sqrt_sqrt; nra]. }
  assert (z <= u + 16 * rate /\ z <= u / 2 + 32 * rate).
  { pose proof (Rle_0_sqr (u - 16 * rate)); pose proof (Rle_0_sqr (u / 2 - 32 * rate)).
    split; apply Rsqr_incr_0_var; unfold Rsqr in *; lra. }
  set (e := z + 16 * rate / 3). assert (0 < e) by (unfold e; lra).
  eapply Rle_trans; [|eapply Rle_trans;
    [apply (bernstein _ (exploration_proper s) (fun t => -1 * Y f t) _ 8 (32 * u) e (Pos2Nat.is_pos n)); try lra|]].
  - apply Pr_mono; auto; intros draws _ Bad. apply Rnot_lt_le; intros Near; apply Bad.
    replace (mean _ _ draws) with (- mean (Y f) (Pos.to_nat n) draws) in Near.
    + unfold u, e in *; cbv zeta; split; lra.
    + unfold mean, Rdiv; rewrite Ropp_mult_distr_l; f_equal. clear; induction draws; cbn [sum_over]; lra.
  - intros t Draw. pose proof (Y_range f t I Draw). enough (E (exploration s) (Y f) <= 4) by lra.
    apply E_le; auto; intros; now apply Y_range.
  - apply Rle_trans with (variance (exploration s) (Y f)); [|unfold u; lra]. right; apply E_ext; intros; rewrite Negated; ring.
  - rewrite Rmult_1_l; apply exp_mono.
    assert (rate * (2 * (32 * u + 8 * e / 3)) <= e * e) by (unfold e; nra).
    apply Rmult_le_reg_r with (2 * (32 * u + 8 * e / 3)); [lra|].
    replace (_ / _ * _) with (- size n * (e * e)) by (field; lra). nra.
Qed.
End OneCall.

(* Lemma 3: the printed n_train is more than Hoeffding's inequality needs for this radius. *)
Lemma lemma3 F eta s phi delta n margin : 0 < phi -> 0 < delta -> paper_training phi delta n margin -> (length F <= N)%nat ->
  whp (iid (exploration s) (Pos.to_nat n)) (delta / 2) (fun draws =>
    accurate (fun f => average (fun t : transition => prediction f (fst (fst t))) n (tally same_transition draws))
      F (S eta) s (phi / sqrt 12)).
Proof.
  intros Phi Delta [Large%size_formula _] Few; auto. pose proof (sqrt_lt_R0 12 ltac:(lra)).
  apply td_estimates_accurate; auto; [left; now apply Rdiv_lt_0_compat|lra|].
  replace (2 * INR N / (delta / 2)) with (4 * INR N / delta) by (field; lra).
  replace (phi / sqrt 12 * (phi / sqrt 12)) with (phi * phi / (sqrt 12 * sqrt 12)) by (field; lra). rewrite sqrt_sqrt by lra.
  pose proof (size_pos n); assert (0 < size n * (phi * phi)) by (apply Rmult_lt_0_compat; nra). lra.
Qed.

Lemma paper_td_elim eta p F children phi delta tau1 n margin t b :
  0 < phi -> 0 < delta <= b -> paper_training phi delta n margin -> reachable (S eta) (state_at p) -> alive F ->
  let s := state_at p in
  (forall a, (a < K)%nat -> accurate (children a) F eta (next s a) phi /\ spread_at_most F eta (next s a) tau1) ->
  safe (td_elim p F children n margin) t b (fun '(G, V) t' b' =>
    (narrows G F /\ accurate V G (S eta) s (phi / sqrt 12) /\ spread_at_most G (S eta) s (bias_bound phi tau1) /\
     risk_at_most G (S eta) s (risk_bound phi tau1)) /\ t' = t + size n /\ b' = b - delta).
Proof.
  intros Phi [Delta Affordable] Training Reach Alive s Conditions. pose proof Alive as [Star Few].
  pose proof (fun a Lt => proj1 (Conditions a Lt)) as One; pose proof (fun a Lt => proj2 (Conditions a Lt)) as Two.
  pose proof (lemma3 F eta s _ _ _ _ Phi Delta Training Few) as Estimates.
  destruct Training as (_ & L & Log & Pos & Large%size_formula & Decides); auto. pose proof (size_pos n).
  set (rate := L / size n). assert (Rate : 0 < rate) by now apply Rdiv_lt_0_compat.
  assert (Is_L : size n * rate = L) by (unfold rate; field; lra). assert (24 * rate <= phi * phi) by nra.
  replace (2 * phi ^ 2 + 22 * L / size n) with (2 * (phi * phi) + 22 * rate) in Decides by (unfold rate; field; lra).
  replace (2 * INR N / delta) with (1 * INR N / (delta / 2)) in Log by (field; lra). rewrite <- Is_L in Log.
  pose proof (class_union _ F _ 1 (delta / 2) _ (proper_iid _ (exploration_proper s) _) Few ltac:(lra) ltac:(lra) Log
    (fun f I => lemma2 eta s F children phi Reach Star Phi One f n rate I Rate)) as Losses.
  eapply whp_and in Losses; [|auto|exact Estimates]. replace (delta / 2 + delta / 2) with delta in Losses by lra.
  eapply safe_draw; [apply explore_asks|exact Losses|easy|]. clear Losses Estimates.
  cbv beta zeta; intros draws _ [Estimates Losses]. rewrite !tabulate_id. apply safe_return; split; [|easy].
  set (G := filter _ F). pose proof (fun f => survive_iff margin _ (fun f => average (td_loss children f) n (tally same_transition draws)) F f Decides) as Stays.
  change (forall f, In f G <-> In f F /\ forall g, In g F ->
    Q2R (average (td_loss children f) n (tally same_transition draws)) - Q2R (average (td_loss children g) n (tally same_transition draws))
    <= 2 * (phi * phi) + 22 * rate) in Stays.
  assert (Gap : forall f, mean (Y children f) (Pos.to_nat n) draws =
    Q2R (average (td_loss children f) n (tally same_transition draws)) - Q2R (average (td_loss children f_star) n (tally same_transition draws))).
  { intros f; rewrite !average_tally; unfold mean, Y; rewrite sum_over_minus; lra. }
  setoid_rewrite Gap in Losses.
  assert (Small : forall f, In f G -> In f F /\ mean_square s children f <= 4 * phi * (4 * phi)).
  { intros f [I Near]%Stays; split; auto. pose proof (proj2 (Losses f I) (Near _ Star)) as Excess. rewrite lemma1_mean in Excess.
    pose proof (mean_square_star eta s F children phi Reach Star One); lra. }
  split; [|split; [|split]].
  - apply narrows_filter, Stays; auto. split; auto; intros g I; destruct (Losses g I); lra.
  - intros f [I _]%Small; now apply Estimates.
  - intros f g [I Small_f]%Small [J Small_g]%Small. unfold bias_bound.
    pose proof (lemma4 eta s F children phi tau1 One Two f g (4 * phi) I J ltac:(lra) Small_f Small_g); lra.
  - intros f [I Small_f]%Small. unfold risk_bound.
    pose proof (lemma5 eta s F children phi tau1 Reach Star One Two f (4 * phi) I ltac:(lra) Small_f); lra.
Qed.
End TdElim.

Theorem theorem3_proved : theorem3.
Proof.
  intros told hidden assumed phi delta tau1 n margin p F children Phi Delta Training Valid Alive eta s Conditions.
  pose proof (valid_reachable p Valid) as Reach. unfold eta in *; rewrite (valid_left p Valid) in Reach |- *.
  eapply safe_guarantees, safe_mono; [apply (paper_td_elim (H - length p - 1) p F children phi delta tau1); eauto; lra|].
  intros [G V] t b (((_ & ? & _) & ? & ? & ?) & _ & ->). split; [easy|lra].
Qed.
Theorem theorem3_estimation_proved : theorem3_estimation.
Proof.
  intros told hidden assumed phi delta n margin p F children Phi Delta Training Valid Few. rewrite (valid_left p Valid).
  eapply safe_guarantees, safe_draw; [apply explore_asks|now apply (lemma3 F (H - length p - 1) _ phi delta n margin)|lra|].
  cbv beta zeta; intros draws _ Accurate. rewrite !tabulate_id. apply safe_return; split; [|lra].
  intros f [I _]%filter_In; now apply Accurate.
Qed.
