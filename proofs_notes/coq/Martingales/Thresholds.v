(* Vetted thresholds meet the hypothesis of the theorems. *)
From Coq Require Import Qround.
From Lsvee Require Export Tie.Logarithm Martingales.World.

Theorem betting_thresholds_proved : betting_thresholds.
Proof.
  intros claimed alpha Pos; unfold vetted.
  assert (Inverse : Q2R (/ alpha) = / Q2R alpha) by (apply Q2R_inv; intros Zero%Qeq_eqR; rewrite Q2R_0 in Zero; lra).
  rewrite <- Inverse; destruct find as [[level t]|] eqn:Found.
  - apply find_some in Found as [[_ Test%ln_at_most_sound]%filter_In Same%Qeq_bool_iff]; cbn [fst snd] in *.
    rewrite Same, Q2R_fraction in Test. change (Z.pos _) with 4503599627370496%Z in Test; unfold ONE; lra.
  - pose proof (Qle_ceiling (/ alpha)) as Above%Qle_Rle; rewrite Q2R_inject in Above.
    pose proof (exp_ineq1_le (ln (Q2R (/ alpha)))) as Tangent. rewrite exp_ln in Tangent by (rewrite Inverse; now apply Rinv_0_lt_compat).
    rewrite !mult_IZR; unfold ONE; lra.
Qed.
