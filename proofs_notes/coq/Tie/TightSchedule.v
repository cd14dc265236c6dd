(* Numbers that pass [tight_checks] meet the hypotheses of the tight schedule's theorem. *)
From Lsvee Require Export Tie.PaperSchedule.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Ltac to_reals := repeat first [rewrite Q2R_quotient | rewrite Q2R_of_nat | rewrite Q2R_inject | progress autorewrite with q2r];
  rewrite ?Q2R_fraction.

Lemma surd_nonpositive_spec k a b : 0 <= Q2R k ->
  surd_nonpositive k a b = true <-> Q2R a * sqrt (Q2R k) + Q2R b <= 0.
Proof.
  intros Square%sqrt_sqrt. pose proof (sqrt_pos (Q2R k)) as Root. unfold surd_nonpositive.
  assert (Same : Q2R (a * a * k) = (Q2R a * sqrt (Q2R k)) * (Q2R a * sqrt (Q2R k))) by (rewrite !Q2R_mult; nra).
  assert (Signs : (Q2R a <= 0 -> Q2R a * sqrt (Q2R k) <= 0) /\ (0 < Q2R a -> 0 <= Q2R a * sqrt (Q2R k))) by (split; nra).
  clear Square Root. set (x := Q2R a * _) in *. clearbody x. destruct Signs as [Negative Positive].
  destruct (Qleb_spec a 0) as [Sign|Sign]; rewrite Q2R_0 in Sign; [apply Negative in Sign|apply Positive in Sign];
    clear Negative Positive; destruct (Qleb_spec b 0) as [B|B]; rewrite Q2R_0 in B; cbn [orb andb].
  1,4: split; intros; try easy; lra.
  - destruct (Qleb_spec (b * b) (a * a * k)) as [Order|Order]; rewrite Same, Q2R_mult in Order; split; intros; try easy; nra.
  - destruct (Qleb_spec (a * a * k) (b * b)) as [Order|Order]; rewrite Same, Q2R_mult in Order; split; intros; try easy; nra.
Qed.
Lemma root_floor_spec k unit :
  0 <= Q2R (root_floor k unit # unit) <= sqrt (INR k) /\ sqrt (INR k) <= Q2R (root_floor k unit + 1 # unit).
Proof.
  rewrite !Q2R_fraction, plus_IZR. unfold root_floor. set (square := (Z.of_nat k * _)%Z).
  destruct (Z.sqrt_spec square ltac:(lia)) as [Below%IZR_le Above%IZR_lt]. pose proof (IZR_le _ _ (Z.sqrt_nonneg square)) as Sign.
  set (r := Z.sqrt square) in *. clearbody r. unfold square in *. rewrite !mult_IZR, ?succ_IZR, <- INR_IZR_INZ in *.
  pose proof (IZR_lt 0 (Zpos unit) eq_refl) as Unit. set (u := IZR (Zpos unit)) in *.
  rewrite <- (sqrt_sqrt (INR k)) in Below, Above by apply pos_INR. pose proof (sqrt_pos (INR k)). set (s := sqrt _) in *.
  assert (0 <= s * u) by nra. assert (IZR r <= s * u <= IZR r + 1) by (split; apply Rsqr_incr_0_var; unfold Rsqr; lra).
  replace s with (s * u / u) by (field; lra). apply Rinv_0_lt_compat in Unit. clear Below Above. unfold Rdiv; nra.
Qed.
(* The test of J, which has no root in it. *)
Lemma attempts_from_log short l mean : 0 <= short < mean -> 0 <= l -> l <= (mean - short) * (mean - short) / (2 * mean) ->
  short + l + sqrt (l * (l + 2 * short)) <= mean.
Proof.
  intros Short L Small. apply Rmult_le_compat_r with (r := 2 * mean) in Small; [|lra].
  replace (_ / _ * _) with ((mean - short) * (mean - short)) in Small by (field; lra).
  assert (l <= mean - short) by nra. enough (sqrt (l * (l + 2 * short)) <= mean - short - l) by lra.
  rewrite <- (sqrt_square (mean - short - l)) by lra. apply sqrt_le_1_alt; lra.
Qed.

Section TightSchedule.
Context {told : setting}.
Hypotheses (H_pos : (0 < H)%nat) (K_pos : (0 < K)%nat).
Variable eps : Q.
Hypothesis Eps : 0 < Q2R eps.
Let phi_at (root : R) := Q2R eps / (5 * INR H * (7 * root + 4)).

Lemma tight_test_decides eta : decides (tight_test eps eta) (tight_bias (Q2R eps) eta - 2 * tight_phi (Q2R eps)).
Proof.
  intros q. unfold tight_test. rewrite surd_nonpositive_spec by (rewrite Q2R_of_nat; apply pos_INR). to_reals.
  pose proof (lt_0_INR _ H_pos); pose proof (sqrt_pos (INR K)). set (bound := tight_bias _ _ - _).
  pose proof (IZR_lt 0 (Zpos (Qden q)) eq_refl); pose proof (IZR_lt 0 (Zpos (Qden eps)) eq_refl). rewrite !mult_IZR.
  set (scale := 5 * INR H * (7 * sqrt (INR K) + 4) * IZR (Zpos (Qden q)) * IZR (Zpos (Qden eps))).
  assert (0 < scale) by (repeat apply Rmult_lt_0_compat; lra).
  replace (_ * sqrt (INR K) + _) with ((Q2R q - bound) * scale) by (unfold bound, scale, tight_bias, tight_phi, Q2R; field; lra).
  clearbody bound scale. split; nra.
Qed.
Lemma phi_squared_spec root : Q2R (phi_squared eps root) = phi_at (Q2R root) ^ 2.
Proof. unfold phi_squared, phi_at; to_reals. unfold Rdiv; rewrite Rinv_1, !Rmult_1_r. ring. Qed.
Lemma phi_falls a b : 0 <= a <= b -> 0 < phi_at b ^ 2 <= phi_at a ^ 2.
Proof.
  intros Order. pose proof (lt_0_INR _ H_pos). assert (0 < phi_at b) by (apply Rdiv_lt_0_compat; nra).
  enough (phi_at b <= phi_at a) by nra. apply Rmult_le_compat_l, Rinv_le_contravar; nra.
Qed.

Lemma tight_search_sound delta T v : Forall (fun check => snd check = true) (tight_search_checks eps delta T (first_search v)) ->
  tight_search (Q2R eps) (Q2R delta) (Q2R T) (at_root (tight_of eps v)).
Proof.
  unfold tight_search_checks, tight_search; cbn [tight_of at_root n_test n_train margin eps_test].
  set (w := first_search v). set (unit := (_ * 2 ^ 64)%positive). clearbody unit.
  destruct (root_floor_spec K unit) as [High%phi_falls Low]. apply (conj (sqrt_pos _)), phi_falls in Low.
  rewrite <- phi_squared_spec in High, Low. change (phi_at (sqrt (INR K))) with (tight_phi (Q2R eps)) in High, Low.
  set (low := phi_squared _ (_ + 1 # _)) in *. set (high := phi_squared _ _) in *. clearbody low high.
  set (square := tight_phi _ ^ 2) in *. set (events := (_ / delta)%Q).
  replace (_ / Q2R delta) with (Q2R events) by (unfold events; to_reals; unfold Rdiv; rewrite Rinv_1; ring). clearbody events.
  rewrite !Forall_cons_iff; cbn [snd]; rewrite Bool.andb_true_iff.
  intros (Test%ln_at_most_sound & Train%ln_at_most_sound & [Log%ln_at_most_sound Small%Qleb_R] & _). revert Test Train Log Small.
  to_reals. rewrite (IZR_pos (test_episodes w)), (IZR_pos (train_episodes w)). intros.
  pose proof (size_pos (test_episodes w)); pose proof (size_pos (train_episodes w)).
  assert (Size : forall n, 0 < n -> ln (Q2R events) <= 2 * Q2R low * n -> ln (Q2R events) / (2 * square) <= n).
  { intros n ? ?. rewrite <- (Rmult_1_l (ln _)). apply size_from_log; nra. }
  do 2 (split; [apply Size; lra|]). split; [|intros; apply tight_test_decides].
  exists ((Q2R (margin_value w) - 2 * square) * INR (Pos.to_nat (train_episodes w))). split; [clear Size Test Train; nra|].
  replace (2 * square + _) with (Q2R (margin_value w)) by (field; lra). apply at_most_decides.
Qed.

Lemma call_count_spec v : IZR (call_count v) = tight_calls (tight_of eps v).
Proof.
  assert (Prefixes : forall J l, IZR (prefix_count J l) = prefix_bound (IZR J) l).
  { induction l as [|l IH]; [easy|]. cbn [prefix_count prefix_bound]. rewrite plus_IZR, IH, (INR_IZR_INZ K), pow_IZR. f_equal.
    unfold Rmin. destruct (Z.min_spec (Z.of_nat K ^ Z.of_nat (S l)) J) as [[?%IZR_lt ->]|[?%IZR_le ->]], Rle_dec; lra. }
  unfold call_count, tight_calls. now rewrite !plus_IZR, Prefixes, mult_IZR, !minus_IZR, <- !INR_IZR_INZ.
Qed.
Lemma episode_count_spec v : IZR (episode_count v) = tight_episodes (tight_of eps v).
Proof.
  unfold episode_count, tight_episodes, per_call; cbn [tight_of at_root n_test n_train iterations n1].
  now rewrite plus_IZR, !mult_IZR, plus_IZR, mult_IZR, call_count_spec, <- !INR_IZR_INZ, !IZR_pos.
Qed.
End TightSchedule.

Lemma tight_sound {told : setting} eps delta v : Forall (fun check => snd check = true) (tight_checks eps delta v) ->
  tight_schedule (Q2R eps) (Q2R delta) (tight_of eps v).
Proof.
  unfold tight_checks; rewrite Forall_app, !Forall_cons_iff; cbn [snd].
  intros ((Sizes & Attempts & Tests%ln_at_most_sound & One%Nat.eqb_eq & Demand%Qeq_bool_eq%Qeq_eqR & Once%Bool.negb_true_iff & _) & Search).
  rewrite !Bool.andb_true_iff, !Nat.ltb_lt in Sizes.
  destruct Sizes as [[[[[[Eps%Q_positive Delta%Q_positive] Small%Qleb_R] H_pos] K_pos] M_pos%(le_INR 1)] Some%(le_INR 1)].
  apply tight_search_sound in Search; auto. rewrite Q2R_inject, (call_count_spec eps) in Search.
  in_reals Small; in_reals Tests; in_reals Demand. rewrite (IZR_pos (policy_episodes v)) in Tests. simpl in M_pos, Some.
  split; [|split; [|split; [|split; [|split]]]]; try easy; cbn [tight_of iterations n1 eps_demand].
  - lra.
  - intros Deep. destruct (Nat.leb_spec H 1); [lia|]. apply (le_INR 2) in Deep; simpl in Deep.
    apply Bool.andb_true_iff in Attempts as [Excess%Q_positive Log%ln_at_most_sound]. in_reals Excess; in_reals Log.
    apply size_from_log; [lra|easy|]. assert (1 <= INR M * (INR H - 1)) by nra.
    apply attempts_from_log; [lra| |apply (ln_transfer _ _ _ _ Log); field; nra].
    rewrite <- ln_1. apply ln_mono; [lra|]. apply Rmult_le_reg_r with (Q2R delta); [easy|].
    replace (4 / _ * _) with 4 by (field; lra). lra.
  - apply size_from_log; [lra|nra|]. apply (ln_transfer _ _ _ _ Tests); field; lra.
  - replace (2 * Q2R eps / 3) with (Q2R (demand_value v)) by lra. apply at_most_decides.
Qed.

Theorem tight_checks_sound_proved : tight_checks_sound.
Proof. intros told eps delta v ?%unmet_nil. now apply tight_sound. Qed.
