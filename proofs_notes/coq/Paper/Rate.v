(* The schedule as printed, with its sizes rounded up, and the order of its episode bound. *)
From Lsvee Require Export Paper.ExploreOnDemand.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma round_up x : 1 <= x -> exists n : positive, x <= size n < x + 1.
Proof.
  intros Large. destruct (archimed (- x)) as [Above Below]. exists (Z.to_pos (1 - up (- x))).
  rewrite <- IZR_pos, Z2Pos.id; [|apply lt_IZR]; rewrite minus_IZR; lra.
Qed.
Lemma exact_threshold bound : exists test, decides test bound.
Proof. exists (fun q => if Rle_dec (Q2R q) bound then true else false); intros q; now destruct Rle_dec. Qed.
Lemma ln_ge_1 x : 3 <= x -> 1 <= ln x.
Proof. intros; rewrite <- (ln_exp 1); apply ln_mono; [apply exp_pos|pose proof exp_le_3; lra]. Qed.
Lemma product_ge_1 a b : 1 <= a -> 1 <= b -> 1 <= a * b.
Proof. nra. Qed.
Lemma inverse_ge_1 a : 0 < a <= 1 -> 1 <= / a.
Proof. intros; rewrite <- Rinv_1; now apply Rinv_le_contravar. Qed.
Ltac at_least_1 := repeat apply product_ge_1; lra.
(* x <= y because y is x times a factor that is at least 1. *)
Lemma by_factor c x y : y = x * c -> 0 <= x -> 1 <= c -> x <= y.
Proof. nra. Qed.

Lemma root_ge_1 x : 1 <= x -> 1 <= sqrt x /\ sqrt x * sqrt x = x.
Proof. split; [rewrite <- sqrt_1; now apply sqrt_le_1_alt|apply sqrt_sqrt; lra]. Qed.
Lemma calls_cost {told : setting} plan : 1 <= per_call plan.
Proof.
  unfold per_call. pose proof (pos_INR K); pose proof (size_pos (n_test plan)).
  pose proof (le_INR 1 _ (Pos2Nat.is_pos (n_train plan))); simpl in *; nra.
Qed.

Section Rate.
Context {told : setting}.
Variable eps : R.
Hypotheses (Eps : 0 < eps <= 1) (H_ge_1 : 1 <= INR H) (K_ge_1 : 1 <= INR K) (M_ge_1 : 1 <= INR M) (N_ge_1 : 1 <= INR N).
Let sharpness := 102400 * INR H ^ 4 * INR K / eps ^ 2. (* 1/phi^2 *)
Ltac sizes := pose proof (inverse_ge_1 eps Eps).

Lemma over_phi_squared x : x / paper_phi eps ^ 2 = x * sharpness.
Proof. sizes; destruct (root_ge_1 _ K_ge_1) as [? Root]. unfold sharpness, paper_phi. rewrite <- Root at 2; field; lra. Qed.
Lemma sharpness_large : 102400 * (/ eps * / eps) <= sharpness.
Proof. sizes. apply (by_factor (INR H ^ 4 * INR K)); [unfold sharpness; field; lra|nra|at_least_1]. Qed.

(* With the printed sizes, rounded up, this is the cost of each of the T calls that theorem5 counts.
   claims: thm5.episodes *)
Lemma printed_per_call delta plan : 0 < delta <= 1 ->
  let train := ln (8 * (INR N * INR M * INR H * / delta)) in let test := ln (4 * (INR N * INR M * INR H * / delta) * INR K) in
  size (n_train plan) <= 24 * train / paper_phi eps ^ 2 + 1 -> size (n_test plan) <= 2 * test / paper_phi eps ^ 2 + 1 ->
  per_call plan <= INR H ^ 4 * INR K * (3000000 * train + 300000 * INR K * test) / eps ^ 2.
Proof.
  intros Delta train test. rewrite !over_phi_squared; intros Trains Tests. sizes; pose proof (inverse_ge_1 delta Delta).
  assert (102400 <= sharpness) by (pose proof sharpness_large; nra).
  assert (1 <= INR N * INR M * INR H * / delta) by at_least_1.
  assert (1 <= train /\ 1 <= test) as [? ?] by (split; apply ln_ge_1; nra).
  replace (_ / eps ^ 2) with (3000000 / 102400 * (train * sharpness) + INR K * (300000 / 102400 * (test * sharpness)))
    by (unfold sharpness; field; lra).
  assert (102400 <= train * sharpness /\ 102400 <= test * sharpness) as [? ?] by (split; nra).
  apply Rplus_le_compat; [|apply Rmult_le_compat_l]; lra.
Qed.

Lemma printed_search delta Log : 0 < delta <= 1 -> ln (8 * (INR N * INR M * INR H * / delta) * INR K) <= Log ->
  exists plan, paper_search eps delta plan /\ per_call plan <= 28 * INR K * (Log * sharpness).
Proof.
  intros Delta Bound. sizes; pose proof (inverse_ge_1 delta Delta). assert (1 <= sharpness) by (pose proof sharpness_large; nra).
  set (z := INR N * INR M * INR H * / delta) in *. assert (1 <= z) by at_least_1. assert (z <= z * INR K) by nra.
  assert (Logs : forall x, 3 <= x <= 8 * z * INR K -> 1 <= ln x /\ 1 <= ln x * sharpness <= Log * sharpness).
  { intros x [Low High]. pose proof (ln_ge_1 x Low); apply ln_mono in High; [nra|lra]. }
  destruct (Logs (4 * z * INR K)), (Logs (8 * z)), (Logs (4 * z)); try lra.
  destruct (round_up (2 * ln (4 * z * INR K) * sharpness)) as [tests ?], (round_up (24 * ln (8 * z) * sharpness)) as [trains ?]; try lra.
  destruct (exact_threshold (2 * paper_phi eps ^ 2 + 22 * ln (4 * z) / size trains)) as [margin Margin].
  exists {| n_test := tests; n_train := trains; margin := margin;
            eps_test eta q := if Rle_dec (Q2R q) ((20 * INR eta - 5) * sqrt (INR K) * paper_phi eps) then true else false |}.
  unfold paper_search, paper_testing, paper_training, per_call; cbn [n_test n_train Lsvee.margin eps_test].
  replace (2 * INR N / (delta / (2 * INR M * INR K * INR H))) with (4 * z * INR K) by (unfold z; field; lra).
  replace (4 * INR N / (delta / (2 * INR M * INR H))) with (8 * z) by (unfold z; field; lra).
  replace (2 * INR N / (delta / (2 * INR M * INR H))) with (4 * z) by (unfold z; field; lra). rewrite !over_phi_squared.
  split; [split; [lra|split; [split; [lra|]|]]|].
  - exists (ln (4 * z)); rewrite over_phi_squared. pose proof (ln_mono (4 * z) (8 * z) ltac:(lra) ltac:(lra)).
    split; [lra|split; [lra|split; [nra|easy]]].
  - intros eta _ q; now destruct Rle_dec.
  - assert (size tests <= 3 * (Log * sharpness) /\ size trains <= 25 * (Log * sharpness) /\ 1 <= Log * sharpness) as (? & ? & ?) by lra.
    generalize dependent (Log * sharpness); intros; nra.
Qed.

Lemma printed_schedule delta : 0 < delta <= 1 -> exists s, paper_schedule eps delta s /\
  search_episodes (at_root s) + exploring_episodes s <= paper_rate eps delta.
Proof.
  intros Delta. sizes; pose proof (inverse_ge_1 delta Delta). pose proof sharpness_large.
  set (z := INR M * INR H * / delta). assert (1 <= z) by at_least_1.
  set (big := 8 * z * (INR N * INR K * / eps)). assert (1 <= INR N * INR K * / eps) by at_least_1. assert (8 * z <= big) by (unfold big; nra).
  pose proof (ln_ge_1 (6 * z) ltac:(lra)); pose proof (ln_mono (6 * z) (12 * z) ltac:(lra) ltac:(lra)).
  assert (1 <= ln (6 * z) * / eps) by at_least_1. assert (ln (6 * z) * / eps <= ln (12 * z) * (/ eps * / eps)) by (apply Rmult_le_compat; nra).
  destruct (round_up (8 * (ln (6 * z) * / eps))) as [paths Paths], (round_up (32 * (ln (12 * z) * (/ eps * / eps)))) as [tests Tests]; try lra.
  assert (Few : size paths <= 54 * z * / eps).
  { pose proof (exp_ineq1_le (ln (6 * z))) as Linear; rewrite exp_ln in Linear by lra. nra. }
  set (later := delta / 2 / (3 * INR M * INR H ^ 2 * size paths)).
  assert (Later : / later = 6 * z * INR H * size paths) by (unfold later, z; field; lra).
  assert (Small : 0 < later <= 1).
  { assert (1 <= / later) by (rewrite Later; at_least_1). rewrite <- (Rinv_inv later).
    split; [apply Rinv_0_lt_compat; lra|rewrite <- Rinv_1; apply Rinv_le_contravar; lra]. }
  (* Every logarithm in the schedule is at most four times that of [big]. *)
  assert (Logs : forall x, 0 < x <= big ^ 4 -> ln x <= 4 * ln big).
  { intros x []. replace 4 with (INR 4) by (simpl; lra). rewrite <- ln_pow by lra. now apply ln_mono. }
  assert (Fourth : 2 * big <= big ^ 4) by (apply (by_factor (big / 2 * big * big)); [field|lra|repeat (apply product_ge_1; try lra)]).
  destruct (printed_search (delta / 2) (4 * ln big)) as (first & First & Cost1); [lra|apply Logs|].
  { replace (8 * _ * INR K) with (16 * z * (INR N * INR K)) by (unfold z; field; lra). assert (1 <= INR N * INR K) by at_least_1.
    split; [nra|]. eapply Rle_trans; [|exact Fourth]. apply (by_factor (/ eps)); [unfold big; ring|nra|lra]. }
  destruct (printed_search later (4 * ln big)) as (second & Second & Cost2); [easy|apply Logs|].
  { set (c := INR N * INR M * INR H * z * INR H * INR K). assert (1 <= c) by (unfold c; at_least_1).
    replace (8 * _ * INR K) with (48 * c * size paths) by (rewrite Later; unfold c; ring).
    split; [nra|]. apply Rle_trans with (48 * c * (54 * z * / eps)); [apply Rmult_le_compat_l; lra|].
    apply (by_factor (4096 / 2592 * INR M * / delta ^ 2 * INR N ^ 3 * INR K ^ 3 * (/ eps) ^ 3)); [unfold big, c, z; field; lra| |].
    - enough (1 <= 48 * c * (54 * z * / eps)) by lra. repeat (apply product_ge_1; try lra).
    - rewrite <- pow_inv. repeat (apply product_ge_1; try lra). }
  destruct (exact_threshold (eps / 2)) as [demand Demand].
  exists {| at_root := first; on_demand := second; n1 := tests; n2 := Pos.to_nat paths; eps_demand := demand;
            iterations := M * H; repeats := true |}.
  unfold paper_schedule, paper_exploring, search_episodes, exploring_episodes; cbn [at_root on_demand n1 n2 eps_demand iterations repeats].
  replace (6 * INR M * INR H / (delta / 2)) with (12 * z) by (unfold z; field; lra).
  replace (3 * INR M * INR H / (delta / 2)) with (6 * z) by (unfold z; field; lra). split.
  - do 2 (split; [easy|]). split; [eapply Rle_trans; [right|apply Tests]; field; lra|]. split; [lra|].
    split; [split; [lia|apply INR_le; lra]|easy].
  - set (call := 28 * INR K * (4 * ln big * sharpness)) in *. pose proof (calls_cost second).
    assert (size tests <= call).
    { pose proof (Logs (12 * z) ltac:(lra)). assert (ln (12 * z) * (102400 * (/ eps * / eps)) <= 4 * ln big * sharpness) by (apply Rmult_le_compat; nra).
      assert (4 * ln big * sharpness <= INR K * (4 * ln big * sharpness)) by (apply (by_factor (INR K)); [ring|lra|lra]). unfold call; lra. }
    assert (Calls : per_call first + size tests + ((INR H - 1) * size paths + 1) * per_call second <= INR H * (9 * (ln (6 * z) * / eps)) * call).
    { assert (((INR H - 1) * size paths + 1) * per_call second <= ((INR H - 1) * size paths + 1) * call) by (apply Rmult_le_compat_l; nra).
      apply Rle_trans with (((INR H - 1) * size paths + 3) * call); [lra|]. apply Rmult_le_compat_r; [lra|].
      apply Rle_trans with (INR H * size paths); [lra|apply Rmult_le_compat_l; lra]. }
    apply (Rmult_le_compat_l (INR M * INR H)) in Calls; [|nra]. eapply Rle_trans; [|eapply Rle_trans; [exact Calls|]]; [lra|].
    unfold paper_rate. replace (8 * INR N * INR M * INR H * INR K / (eps * delta)) with big by (unfold big, z; field; lra).
    replace (6 * INR M * INR H / delta) with (6 * z) by (unfold z; field; lra). right; unfold call, sharpness; field; lra.
Qed.
End Rate.

Theorem theorem1_rate_proved : theorem1_rate.
Proof.
  intros told eps delta Sizes Eps Delta.
  destruct (printed_schedule eps Eps) with delta as (s & Schedule & Rate); try (now apply (le_INR 1)); [easy|].
  exists s; split; [easy|]. intros hidden assumed F Alive. eapply whp_mono; [auto|now apply (theorem1_proved told hidden assumed eps delta s F)|lra|].
  intros outcome _ ([f G] & ? & ? & ?). exists (f, G); repeat split; auto; lra.
Qed.
