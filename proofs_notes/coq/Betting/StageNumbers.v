(* The accuracy and the bet leave room for a stage's errors, and an n that is enough exists at all sizes. *)
From Lsvee Require Export Martingales.Gain Algorithm.Stages Tie.Logarithm.
Export Stochastic.
Open Scope R_scope.

Lemma Q2R_levels n : Q2R (inject_Z (Z.of_nat n)) = INR n.
Proof. apply Q2R_of_nat. Qed.
Lemma stage_share_real delta P : Q2R (stage_share delta P) = Q2R delta / (20 * INR P).
Proof. unfold stage_share. now rewrite Q2R_quotient, Q2R_inject, mult_IZR, <- INR_IZR_INZ. Qed.

Lemma stage_margins {told : setting} zeta eps : let A := Q2R (accuracy zeta eps) in let bet := stage_bet zeta eps in
  (0 < H)%nat -> 0 <= Q2R zeta -> A < 1 ->
  (8 <= bet /\ 22 * bet <= ONE)%Z /\ (0 <= 2 * fee zeta <= ONE)%Z /\
  (3 * INR H + 8) * real bet + INR H * real (fee zeta) + Q2R zeta + 2 * real 1 <= A /\
  0 < A <= 9 / 8 * real bet * (10 * INR H + 12).
Proof.
  intros A bet Levels%le_INR Sign Small; change (INR 1) with 1 in Levels. pose proof (fee_covers zeta) as Fee.
  assert (Unit : real 1 = / 67108864) by (unfold real; lra). assert (Fees : real (fee zeta) <= INR H * real (fee zeta)) by nra.
  assert (Room : 2 * Q2R zeta + 2 * (INR H * real (fee zeta)) + (80 * INR H + 96) * real 1 <= A).
  { revert Small; unfold A, accuracy; rewrite Q2R_min, Q2R_max, Q2R_plus, Q2R_mult, !Q2R_fraction, !plus_IZR, !mult_IZR, <- INR_IZR_INZ.
    change (Z.pos (Z.to_pos ONE)) with 67108864%Z. unfold Rmin, Rmax, real; repeat destruct Rle_dec; lra. }
  destruct (grid_floor (accuracy zeta eps / inject_Z (10 * Z.of_nat H + 12))) as (floor & Near & Bet). change (grid _) with bet in Bet.
  rewrite Q2R_quotient, Q2R_inject, plus_IZR, mult_IZR, <- INR_IZR_INZ in Near; fold A in Near.
  set (v := A / _) in Near. assert (Scale : A = v * (10 * INR H + 12)) by (unfold v; field; lra). clearbody v A bet.
  assert (Range : 8 * real 1 < v < 1 / 22) by (rewrite Unit in *; split; nra).
  replace floor with (real bet) in Near by (rewrite Bet; unfold Rmax, Rmin; repeat destruct Rle_dec; lra). clear Bet.
  assert (Least : (7 < bet)%Z) by (apply lt_IZR; unfold real in *; lra).
  assert (Eight : 8 * real 1 <= real bet) by (assert (8 <= IZR bet) by (apply IZR_le; lia); unfold real; lra).
  repeat split; [lia|apply le_IZR; rewrite ?mult_IZR; unfold real, ONE in *; lra..| | |]; rewrite Unit in *; nra.
Qed.

Theorem betting_stage_checks_sound_proved : betting_stage_checks_sound.
Proof.
  intros told zeta eps delta T P n Passed%unmet_nil. pose proof (Forall_inv Passed) as Thresholds.
  apply Forall_inv_tail, Forall_inv, ln_at_most_sound in Passed. cbn [snd] in Thresholds; rewrite forallb_forall in Thresholds. split.
  - apply Forall_forall; intros alpha Listed; now apply Z.leb_le, Thresholds.
  - rewrite Q2R_quotient, Q2R_of_nat, S_INR, Q2R_fraction, (mult_IZR 2) in Passed.
    change (Z.pos (Z.to_pos _)) with 4503599627370496%Z in Passed; unfold ONE; lra.
Qed.

Theorem betting_rate_proved : betting_rate.
Proof.
  exists (fun alpha => 1 - up (- (IZR ONE ^ 2 * ln (/ Q2R alpha))))%Z; split.
  { intros alpha _; rewrite minus_IZR. destruct (archimed (- (IZR ONE ^ 2 * ln (/ Q2R alpha)))); lra. }
  intros told zeta eps delta P A [Levels Pairs%le_INR] Sign Delta Small.
  destruct (stage_margins zeta eps Levels Sign Small) as ([Low%IZR_le High%IZR_le] & _ & _ & Scale); fold A in Scale.
  apply le_INR in Levels; change (INR 1) with 1 in *. rewrite mult_IZR in High.
  set (lam := real (stage_bet zeta eps)) in *. assert (Bet : 0 < lam <= 1 / 22) by (unfold lam, real, ONE in *; lra).
  pose proof (conj (Rmax_l (6 * INR H) (INR P + 2)) (Rmax_r (6 * INR H) (INR P + 2))) as Most. set (most := Rmax _ _) in *.
  pose proof (stage_share_real delta P) as Share. set (d := Q2R (stage_share delta P)) in Share.
  assert (Inverse : Q2R delta * / d = 20 * INR P) by (rewrite Share; field; lra). assert (Large : 20 <= / d) by nra.
  assert (Nonzero : d <> 0) by (rewrite Share; apply Rgt_not_eq, Rdiv_lt_0_compat; lra).
  replace (20 * INR P * most / Q2R delta) with (most / d) by (rewrite Share; field; lra). set (L := ln (most / d)).
  assert (Under : forall x, 0 < x <= most -> ln (x / d) <= L) by (intros; apply ln_mono; unfold Rdiv; nra).
  assert (Two : 2 <= L).
  { replace 2 with (ln (exp (1 + 1))) by (rewrite ln_exp; lra). apply ln_mono; [apply exp_pos|].
    rewrite exp_plus. pose proof exp_le_3; pose proof (exp_pos 1). unfold Rdiv; nra. }
  destruct (archimed ((L + 1 / 2) / lam ^ 2)) as [Above Below]. set (x := _ / lam ^ 2) in *.
  assert (Product : x * lam ^ 2 = L + 1 / 2) by (unfold x; field; lra). assert (Square : 0 < lam ^ 2 <= 1 / 2) by nra.
  assert (Enough : L + 1 / 2 <= IZR (up x) * lam ^ 2 <= L + 1) by (clear - Above Below Product Square; split; nra).
  assert (Positive : 0 <= IZR (up x)) by (clear - Enough Square Two; nra).
  exists (Z.to_nat (up x)); rewrite (INR_IZR_INZ (Z.to_nat _)), Z2Nat.id by now apply le_IZR. split.
  - assert (Room : IZR (up x * stage_bet zeta eps ^ 2) = IZR ONE ^ 2 * (IZR (up x) * lam ^ 2))
      by (rewrite Z.pow_2_r, !mult_IZR; unfold lam, real, ONE; field).
    split; [|fold d; rewrite Room; specialize (Under (INR P + 1)); unfold ONE; lra].
    apply Forall_impl with (fun alpha => exists k, 0 < k <= most /\ / Q2R alpha = k / d).
    + intros alpha (k & Log%Under & ->). apply le_IZR; rewrite Room, minus_IZR. destruct (archimed (- (IZR ONE ^ 2 * ln (k / d)))); unfold ONE in *; lra.
    + repeat constructor; [exists (3 * INR H)|exists 3|exists 6]; (split; [lra|]); unfold pair_share, upper_share, lower_share;
        rewrite ?Q2R_quotient, ?Q2R_mult, ?Q2R_levels, Q2R_fraction; fold d; simpl; field; lra.
  - set (ratio := _ / Q2R A). assert (Ratio : ratio * Q2R A = 10 * INR H + 12) by (unfold ratio; field; lra).
    assert (Reach : 8 / 9 <= ratio * lam) by (clear - Ratio Scale; clearbody ratio; rewrite <- Ratio in Scale; nra).
    assert (64 / 81 <= (ratio * lam) ^ 2) by (clear - Reach; nra).
    apply Rmult_le_reg_r with (lam ^ 2); [easy|]. replace (2 * ratio ^ 2 * L * lam ^ 2) with (2 * (ratio * lam) ^ 2 * L) by ring.
    generalize dependent ((ratio * lam) ^ 2); clear - Enough Two; intros; nra.
Qed.
