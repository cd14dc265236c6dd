(* The checker's integers as reals: the grid, the limits on a bet, and that [gain] is at most a logarithm. *)
From Coq Require Import PreOmega Qround FunctionalExtensionality FMapPositive.
From Lsvee Require Export Probability.Markov Probability.Exponential Model.Arithmetic Algorithm.Betting.
Local Open Scope R_scope.

(* A value or a bet, and a log wealth, as the real that it stands for. *)
Definition real (v : Z) := IZR v / 67108864.
Definition nats (w : Z) := IZR w / 4503599627370496.
Lemma nats_plus a b : nats (a + b) = nats a + nats b.
Proof. unfold nats; rewrite plus_IZR; lra. Qed.
Lemma nats_minus a b : nats (a - b) = nats a - nats b.
Proof. unfold nats; rewrite minus_IZR; lra. Qed.
Lemma nats_mult a b : nats (a * b) = real a * real b.
Proof. unfold nats, real; rewrite mult_IZR; lra. Qed.
Lemma real_plus a b : real (a + b) = real a + real b.
Proof. unfold real; rewrite plus_IZR; lra. Qed.
Lemma real_minus a b : real (a - b) = real a - real b.
Proof. unfold real; rewrite minus_IZR; lra. Qed.
Lemma real_ONE : real ONE = 1.
Proof. unfold real, ONE; lra. Qed.
Lemma real_0 : real 0 = 0.
Proof. unfold real; lra. Qed.
Lemma nats_0 : nats 0 = 0.
Proof. unfold nats; lra. Qed.
Lemma real_le a b : (a <= b)%Z -> real a <= real b.
Proof. intros ?%IZR_le; unfold real; lra. Qed.
Lemma real_min a b : real (Z.min a b) = Rmin (real a) (real b).
Proof. destruct (Z.min_spec a b) as [[?%Z.lt_le_incl%real_le ->]|[?%real_le ->]]; unfold Rmin; destruct Rle_dec; lra. Qed.
Lemma real_max a b : real (Z.max a b) = Rmax (real a) (real b).
Proof. destruct (Z.max_spec a b) as [[?%Z.lt_le_incl%real_le ->]|[?%real_le ->]]; unfold Rmax; destruct Rle_dec; lra. Qed.
Lemma real_abs a : real (Z.abs a) = Rabs (real a).
Proof. unfold real; rewrite abs_IZR; unfold Rabs; repeat destruct Rcase_abs; lra. Qed.
Global Hint Rewrite nats_plus nats_minus nats_mult nats_0 real_plus real_minus real_ONE real_0 real_min real_max real_abs : units.

Lemma grid_range v : (0 <= grid v <= ONE)%Z.
Proof. unfold grid, clamp, ONE; lia. Qed.
Lemma grid_floor v : exists floor, Q2R v - real 1 <= floor <= Q2R v /\ real (grid v) = Rmax 0 (Rmin 1 floor).
Proof.
  exists (real (Qnum v * ONE / Zpos (Qden v))); split; [|unfold grid, clamp; now autorewrite with units].
  pose proof (Qfloor_le (v * inject_Z ONE)) as Below%Qle_Rle. pose proof (Qlt_floor (v * inject_Z ONE)) as Above%Qlt_Rlt.
  rewrite Q2R_mult in *. replace (Qfloor _) with (Qnum v * ONE / Zpos (Qden v))%Z in * by (cbn; now rewrite Pos.mul_1_r).
  set (z := (_ / _)%Z) in *. set (u := Q2R v) in *. unfold Q2R, real, inject_Z, ONE in *; cbn [Qnum Qden] in *.
  rewrite plus_IZR in Above; lra.
Qed.
Lemma grid_below v : 0 <= Q2R v -> real (grid v) <= Q2R v.
Proof. destruct (grid_floor v) as (floor & ? & ->). unfold Rmax, Rmin; repeat destruct Rle_dec; lra. Qed.
(* Clamping moves a value no further from any q in [0, 1]. *)
Lemma grid_near v q e : 0 <= q <= 1 -> - e <= Q2R v - q <= e -> - e - real 1 <= real (grid v) - q <= e.
Proof. destruct (grid_floor v) as (floor & ? & ->). unfold Rmax, Rmin, real in *; repeat destruct Rle_dec; lra. Qed.
Lemma fee_covers zeta : 2 * Q2R zeta + 3 * real 1 <= real (fee zeta).
Proof.
  unfold fee. pose proof (Qle_ceiling (2 * zeta * inject_Z ONE)) as Above%Qle_Rle. set (z := Qceiling _) in *.
  rewrite !Q2R_mult in Above. set (u := Q2R zeta) in *. unfold Q2R, real, inject_Z, ONE in *; cbn [Qnum Qden] in *.
  rewrite plus_IZR; lra.
Qed.

Lemma largest_bet_safe risk : (0 <= largest_bet risk /\ largest_bet risk * risk <= LIMIT * ONE)%Z.
Proof.
  unfold largest_bet. assert (Loss : (1 <= Z.max 1 risk /\ risk <= Z.max 1 risk)%Z) by lia.
  generalize dependent (Z.max 1 risk); intros loss Loss.
  assert (0 <= LIMIT * ONE / loss)%Z by (apply Z.div_pos; [easy|lia]).
  assert (loss * (LIMIT * ONE / loss) <= LIMIT * ONE)%Z by (apply Z.mul_div_le; lia).
  generalize dependent (LIMIT * ONE / loss)%Z; intros q ? ?. assert (0 <= Z.min CAP q <= q)%Z by (unfold CAP; lia).
  generalize dependent (Z.min CAP q); generalize dependent (LIMIT * ONE)%Z; nia.
Qed.

Lemma ln_above_0 u : 0 <= u -> u - u * u / (2 + u) <= ln (1 + u).
Proof.
  intros [Pos| <-]; [|rewrite Rplus_0_r, (Rplus_0_r 1), ln_1; lra].
  destruct (MVT_cor2 (fun u => ln (1 + u) - 2 * u / (2 + u)) (fun u => u * u / ((1 + u) * (2 + u) * (2 + u))) 0 u Pos) as (c & Mean & Between).
  { intros c Between; derive; try field; lra. }
  rewrite (Rplus_0_r 1), ln_1 in Mean. replace (u - u * u / (2 + u)) with (2 * u / (2 + u)) by (field; lra).
  assert (0 < c * c / ((1 + c) * (2 + c) * (2 + c))) by (apply Rdiv_lt_0_compat; repeat apply Rmult_lt_0_compat; lra). nra.
Qed.
Lemma ln_below_0 u : -1 < u < 0 -> u - u * u / (2 * (1 + u)) <= ln (1 + u).
Proof.
  intros Range.
  destruct (MVT_cor2 (fun u => u - u * u / (2 * (1 + u)) - ln (1 + u)) (fun u => u * u / (2 * (1 + u) * (1 + u))) u 0) as (c & Mean & Between).
  { lra. } { intros c Between; derive; try field; lra. }
  rewrite (Rplus_0_r 1), ln_1 in Mean.
  assert (0 < c * c / (2 * (1 + c) * (1 + c))) by (apply Rdiv_lt_0_compat; nra). nra.
Qed.
Lemma divide_up_spec a b : (0 < b -> a <= b * divide_up a b < a + b)%Z.
Proof. intros Pos; unfold divide_up. pose proof (Z.mul_div_le (- a) b Pos). pose proof (Z.mul_succ_div_gt (- a) b Pos). lia. Qed.
Lemma quotient_le a b c : 0 < b -> a <= c * b -> a / b <= c.
Proof. intros; apply Rmult_le_reg_r with b; [|replace (a / b * b) with a by (field; lra)]; lra. Qed.

Theorem gain_sound y : (- (LIMIT * ONE) <= y)%Z -> exp (nats (gain y)) <= 1 + nats y.
Proof.
  intros Safe. assert (Solvent : -1 < nats y) by (apply IZR_le in Safe; unfold nats; cbn in Safe; lra).
  rewrite <- (exp_ln (1 + nats y)) by lra; apply exp_mono. unfold gain.
  set (m := Z.shiftr _ 26). assert (Size : (Z.abs y <= ONE * m < Z.abs y + ONE)%Z).
  { unfold m; rewrite Z.shiftr_div_pow2 by easy. change (2 ^ 26)%Z with ONE; unfold ONE; Z.div_mod_to_equations; lia. }
  set (d := if (0 <=? y)%Z then _ else _). assert (Pos : (0 < d)%Z) by (unfold d, LIMIT, ONE in *; destruct (Z.leb_spec 0 y); lia).
  destruct (divide_up_spec (ONE * m) d Pos) as [Ratio _]. set (q := divide_up (ONE * m) d) in *.
  assert (0 <= real q) by (rewrite <- real_0; apply real_le; unfold ONE in *; nia).
  assert (Penalty : real m <= real d * real q) by (apply IZR_le in Ratio; rewrite !mult_IZR in Ratio; unfold real, ONE in *; lra).
  assert (Covers : - real m <= nats y <= real m).
  { assert (- (ONE * m) <= y <= ONE * m)%Z as [Low%IZR_le High%IZR_le] by lia.
    rewrite ?opp_IZR, mult_IZR in *; unfold real, nats, ONE in *; lra. }
  autorewrite with units. unfold d in Penalty; clearbody q m; clear Pos Ratio d. destruct (Z.leb_spec 0 y) as [Sign%IZR_le|Sign%IZR_lt].
  - assert (Sign' : 0 <= nats y) by (unfold nats; lra).
    replace (real (2 * ONE + m)) with (2 + real m) in Penalty by (unfold real; rewrite plus_IZR; cbn; lra).
    eapply Rle_trans; [|now apply ln_above_0]. enough (nats y * nats y / (2 + nats y) <= real m * real q) by lra.
    apply quotient_le; [lra|]. assert (nats y <= real q * (2 + nats y)) by (destruct (Rle_dec (real q) 1); nra). nra.
  - assert (Sign' : nats y < 0) by (unfold nats; lra).
    replace (real (2 * (ONE - m))) with (2 * (1 - real m)) in Penalty by (unfold real, ONE; rewrite mult_IZR, minus_IZR; lra).
    eapply Rle_trans; [|now apply ln_below_0]. enough (nats y * nats y / (2 * (1 + nats y)) <= real m * real q) by lra.
    apply quotient_le; [lra|]. assert (real m <= real q * (2 * (1 + nats y))) by nra. nra.
Qed.

(* Counting a sample, and remembering a function's values, change nothing. *)
Lemma total_tally {X} same (u : X -> Z) draws : nats (total u (tally same draws)) = sum_over (fun x => nats (u x)) draws.
Proof.
  assert (One : forall x sample, total u (count_one same x sample) = (u x + total u sample)%Z).
  { unfold total; induction sample as [|[y count] rest IH]; cbn [count_one fold_right]; [lia|].
    destruct same as [->|_]; cbn [fold_right]; lia. }
  induction draws as [|x draws IH]; [apply nats_0|]. cbn [tally fold_right sum_over]. now rewrite One, nats_plus, <- IH.
Qed.
Lemma remember_id {X Y} same hash keys (u : X -> Y) : remember same hash keys u = u.
Proof.
  apply functional_extensionality; intros k; unfold remember.
  induction keys as [|k' keys IH]; cbn [fold_right]; [now rewrite PositiveMap.gempty|].
  destruct (Pos.eq_dec (hash k) (hash k')) as [->|Other]; [rewrite PositiveMap.gss; now destruct same as [->|]|].
  now rewrite PositiveMap.gso.
Qed.
Lemma sum_over_map {X Y} (u : Y -> R) (v : X -> Y) l : sum_over u (map v l) = sum_over (fun x => u (v x)) l.
Proof. induction l; simpl; congruence. Qed.
Lemma at_most_times w factor : 0 <= w -> factor <= 1 -> w * factor <= w.
Proof. nra. Qed.
