(* The hypotheses on our two schedules can be met, at all sizes. *)
From Lsvee Require Import Paper.Rate Tight.Guarantee.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma size_above x : exists n : positive, x <= size n.
Proof. destruct (round_up (Rmax 1 x) (Rmax_l _ _)) as [n ?]. exists n. pose proof (Rmax_r 1 x); lra. Qed.
Definition up_to (bound : R) : threshold := fun q => if Rle_dec (Q2R q) bound then true else false.
Lemma up_to_decides bound : decides (up_to bound) bound.
Proof. intros q; unfold up_to; now destruct Rle_dec. Qed.

Section Existence.
Context {told : setting}.
Hypotheses (H_ge_1 : 1 <= INR H) (K_ge_1 : 1 <= INR K) (M_ge_1 : 1 <= INR M).

Lemma prefix_bound_nonneg J l : 0 <= J -> 0 <= prefix_bound J l.
Proof.
  intros; induction l as [|l IH]; cbn [prefix_bound]; [lra|].
  enough (0 <= Rmin (INR K ^ S l) J) by lra. apply Rmin_glb; [apply pow_le|]; lra.
Qed.

Lemma tight_exists eps delta : 0 < eps -> exists s, tight_schedule eps delta s.
Proof.
  intros Eps. set (phi := tight_phi eps). set (I := INR M * (INR H - 1)). set (l := ln (4 / delta)).
  assert (Square : 0 < phi ^ 2) by (destruct (root_ge_1 _ K_ge_1); apply pow_lt, Rdiv_lt_0_compat; nra).
  destruct (size_above (5 * (I - 1 + l + sqrt (l * (l + 2 * (I - 1)))) / eps)) as [J Attempts].
  destruct (size_above (512 * ln (8 * (size J + 1) / delta) / eps ^ 2)) as [tests Tests].
  set (L := ln (4 * INR N * (1 + I + prefix_bound (size J) (H - 1)) * (INR K + 2) / delta)).
  destruct (size_above (L / (2 * phi ^ 2))) as [n Large]. pose proof (size_pos J); pose proof (size_pos n).
  set (plan := Build_search n n (fun eta => up_to (tight_bias eps eta - 2 * phi)) (up_to (2 * phi ^ 2 + size n * (2 * phi ^ 2) / size n))).
  exists (Build_schedule plan plan tests 1 (up_to (2 * eps / 3)) (S (Pos.to_nat J)) false).
  unfold tight_schedule, tight_calls; cbn [iterations n1 n2 eps_demand repeats at_root on_demand].
  replace (INR (S (Pos.to_nat J)) - 1) with (size J) by (rewrite S_INR; lra).
  split; [lra|]. do 3 (split; [easy|]). split; [apply up_to_decides|]. split; [easy|]. split; [|easy].
  do 2 (split; [exact Large|]). split; [|intros; apply up_to_decides].
  exists (size n * (2 * phi ^ 2)). split; [|apply up_to_decides]. split; [apply le_of_div_le; [lra|exact Large]|cbn [plan n_train]; fold phi; nra].
Qed.
Lemma adaptive_exists eps delta : 0 < eps -> 0 < delta <= 1 -> exists s, adaptive_parameters eps delta s.
Proof.
  intros Eps Delta. destruct (tight_exists eps (delta / 2) Eps) as [s Tight]. set (L share := ln (2 * INR N / Q2R share)).
  exists (Build_adaptive_schedule 1 1 s (fun share n => up (sqrt (L share / (2 * size n))) # 1)
    (fun share n phi => up_to (2 * Q2R phi ^ 2 + L share / size n))).
  split; [|split; [|split; [exact Tight|]]]; cbn [radius step_margin fallback certificate_budget].
  - intros share n _. fold (L share). destruct (archimed (sqrt (L share / (2 * size n)))). unfold Q2R; cbn [Qnum Qden]; lra.
  - intros share n phi _. exists (L share). split; [apply Rle_refl|apply up_to_decides].
  - assert (Calls : 1 <= tight_calls s) by (pose proof (prefix_bound_nonneg _ (H - 1) (proj1 Tight)); unfold tight_calls; nra).
    pose proof (calls_cost (at_root s)).
    pose proof (le_INR 1 _ (Pos2Nat.is_pos (n1 s))) as Tests. pose proof (proj1 Tight). unfold tight_episodes.
    change (size 1) with 1; change (INR 1) with 1 in Tests. nra.
Qed.
End Existence.

Theorem our_schedules_exist_proved : our_schedules_exist.
Proof. intros told eps delta Sizes Eps Delta. split; [apply tight_exists|apply adaptive_exists]; try easy; now apply (le_INR 1). Qed.
