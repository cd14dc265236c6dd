(* That [lg 0] is at most the logarithm, and [lg 1] at least. Each rounding moves e + log2 (w / ONE) only one way. *)
From Coq Require Import PreOmega.
From Lsvee Require Export Martingales.Gain Algorithm.Backups.
Local Open Scope R_scope.

Definition gauge (p : Z * Z) := IZR (snd p) * ln 2 + ln (real (fst p)).
(* a is on the side of b to which [up] rounds. *)
Definition beyond (up : Z) (a b : R) := if (up =? 0)%Z then a <= b else b <= a.
Lemma real_positive w : (ONE <= w)%Z -> 1 <= real w.
Proof. rewrite <- real_ONE; apply real_le. Qed.

Section Rounding.
Context (up : Z) (Up : (up = 0 \/ up = 1)%Z).
Ltac sides := unfold beyond in *; destruct Up as [Is|Is]; rewrite Is in *; cbn [Z.eqb] in *.

Lemma halve_spec p : (ONE <= fst p)%Z -> let q := halve up p in
  (ONE <= fst q /\ (fst q < 2 * ONE \/ 2 * fst q <= fst p + 1))%Z /\ beyond up (gauge q) (gauge p).
Proof.
  intros Large; unfold halve. destruct (Z.leb_spec (2 * ONE) (fst p)); [|split; [lia|sides; lra]]. cbn [fst]; rewrite Z.div2_div.
  assert (Half : (fst p + up - 1 <= 2 * ((fst p + up) / 2) <= fst p + up)%Z) by (Z.div_mod_to_equations; lia).
  generalize dependent ((fst p + up) / 2)%Z; intros w Half. split; [lia|].
  pose proof (real_positive w ltac:(lia)). pose proof (real_positive _ Large).
  assert (Double : ln (2 * real w) = ln 2 + ln (real w)) by (apply ln_mult; lra).
  destruct Half as [Low%IZR_le High%IZR_le]; rewrite ?minus_IZR, plus_IZR, mult_IZR in *. unfold gauge; cbn [fst snd]; rewrite plus_IZR.
  sides; [enough (ln (2 * real w) <= ln (real (fst p))) by lra|enough (ln (real (fst p)) <= ln (2 * real w)) by lra];
    apply ln_mono; unfold real in *; lra.
Qed.
Lemma halvings_spec p n : (ONE <= fst p)%Z -> let q := Nat.iter n (halve up) p in
  (ONE <= fst q /\ (fst q < 2 * ONE \/ 2 ^ Z.of_nat n * (fst q - 1) < fst p))%Z /\ beyond up (gauge q) (gauge p).
Proof.
  intros Large; induction n as [|n [[Above Small] Side]]; [cbn [Nat.iter nat_rect]; split; [lia|sides; lra]|].
  change (Nat.iter (S n) (halve up) p) with (halve up (Nat.iter n (halve up) p)). set (q := Nat.iter n _ p) in *.
  destruct (halve_spec q Above) as [[? Half] Next]. split; [split; [easy|]|sides; lra].
  rewrite Nat2Z.inj_succ, Z.pow_succ_r by lia. assert (0 < 2 ^ Z.of_nat n)%Z by lia. unfold ONE in *; nia.
Qed.
Lemma square_spec p : (ONE <= fst p <= 2 * ONE)%Z -> let q := square up p in
  (ONE <= fst q <= 2 * ONE)%Z /\ beyond up (gauge q) (2 * gauge p).
Proof.
  intros Range; unfold square. rewrite Z.shiftr_div_pow2 by easy; change (2 ^ 26)%Z with ONE.
  assert (Square : (ONE * ONE <= fst p * fst p <= 4 * ONE * ONE)%Z) by (unfold ONE in *; nia).
  set (w := (_ / ONE)%Z). assert (Near : (fst p * fst p + (up - 1) * (ONE - 1) <= ONE * w <= fst p * fst p + up * (ONE - 1))%Z)
    by (unfold w, ONE; Z.div_mod_to_equations; lia). clearbody w.
  assert (Within : (ONE <= w <= 4 * ONE)%Z) by (unfold ONE in *; lia).
  destruct (halve_spec (w, 2 * snd p)%Z) as [Half Side]; [easy|]. cbn [fst] in Half. split; [lia|].
  pose proof (real_positive w ltac:(lia)). pose proof (real_positive (fst p) ltac:(lia)).
  assert (Twice : ln (real (fst p) * real (fst p)) = ln (real (fst p)) + ln (real (fst p))) by (apply ln_mult; lra).
  destruct Near as [Low%IZR_le High%IZR_le]; rewrite !plus_IZR, !mult_IZR, ?minus_IZR in *.
  set (q := gauge (halve _ _)) in *; clearbody q. unfold gauge in *; cbn [fst snd] in *; rewrite mult_IZR in Side.
  sides; [enough (ln (real w) <= ln (real (fst p) * real (fst p))) by lra|enough (ln (real (fst p) * real (fst p)) <= ln (real w)) by lra];
    apply ln_mono; unfold real, ONE in *; nra.
Qed.
Lemma squares_spec p n : (ONE <= fst p <= 2 * ONE)%Z -> let q := Nat.iter n (square up) p in
  (ONE <= fst q <= 2 * ONE)%Z /\ beyond up (gauge q) (2 ^ n * gauge p).
Proof.
  intros Range; induction n as [|n [Within Side]]; [cbn [Nat.iter nat_rect pow]; split; [easy|sides; lra]|].
  change (Nat.iter (S n) (square up) p) with (square up (Nat.iter n (square up) p)). set (q := Nat.iter n _ p) in *.
  destruct (square_spec q Within) as [? Next]. split; [easy|]. set (r := square up q) in *; clearbody q r. cbn [pow]; sides; lra.
Qed.

Theorem lg_sound w : (ONE <= w)%Z -> beyond up (real (lg up w) * ln 2) (ln (real w)).
Proof.
  intros Large; unfold lg. destruct (halvings_spec (w, 0%Z) (Z.to_nat (Z.log2_up w)) Large) as [[Above Small] First].
  set (p := Nat.iter _ (halve up) _) in *; clearbody p. rewrite Z2Nat.id in Small by apply Z.log2_up_nonneg. cbn [fst] in Small.
  destruct (Z.log2_up_spec w) as [_ Enough]; [unfold ONE in *; lia|].
  destruct (squares_spec p 26) as [[Low%real_positive High%real_le] Second]; [unfold ONE in *; nia|].
  set (q := Nat.iter 26 _ _) in *; clearbody q. replace (real (2 * ONE)) with 2 in High by (unfold real; cbn; lra).
  apply ln_mono in High; [|lra]. apply ln_mono in Low; [|lra]. rewrite ln_1 in Low.
  set (g := gauge p) in *; clearbody g. unfold gauge in *; cbn [fst snd] in *. unfold real at 1; rewrite plus_IZR. sides; lra.
Qed.
End Rounding.

Lemma lg_below w y : (ONE <= w)%Z -> real w <= y -> real (lg 0 w) * ln 2 <= ln y.
Proof. intros Large ?. eapply Rle_trans; [apply (lg_sound 0); auto|]. apply real_positive in Large; apply ln_mono; lra. Qed.
Lemma lg_above w y : 1 <= y <= real w -> ln y <= real (lg 1 w) * ln 2.
Proof.
  intros Range. eapply Rle_trans; [|apply (lg_sound 1); auto]; [apply ln_mono; lra|]. apply le_IZR; unfold real, ONE in *; lra.
Qed.
