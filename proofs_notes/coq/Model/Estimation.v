(* Monte Carlo estimates, by Hoeffding's inequality and a union bound, and CONSENSUS under any schedule. *)
From Lsvee Require Export Model.Values.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma mean_close {X} (d : distribution X) (u : X -> R) n radius : proper d -> 0 <= radius ->
  (forall x, possible d x -> 0 <= u x <= 1) ->
  whp (iid d (Pos.to_nat n)) (2 * exp (- (2 * size n * (radius * radius))))
    (fun draws => let m := mean u (Pos.to_nat n) draws in 0 <= m <= 1 /\ - radius <= m - E d u <= radius).
Proof.
  intros Proper Radius Range. pose proof (size_pos n) as Size.
  eapply Rle_trans; [|eapply Rle_trans;
    [apply (hoeffding d Proper u _ radius (Pos2Nat.is_pos n)); auto|apply Rmult_le_compat_l, exp_mono; lra]].
  apply Pr_mono; auto; intros draws [Length Draws]%possible_iid Bad; auto.
  apply Rnot_lt_le; intros Near%Rabs_def2; apply Bad; cbv zeta; split; [|lra].
  assert (Sum : 0 <= sum_over u draws <= INR (length draws)).
  { clear - Draws Range; induction Draws as [|x l ?%Range]; cbn [sum_over length]; [simpl|rewrite S_INR]; lra. }
  rewrite Length in Sum.
  assert (mean u (Pos.to_nat n) draws * size n = sum_over u draws) by (unfold mean; field; lra). nra.
Qed.

Section Estimation.
Context {told : setting} {hidden : world} {assumed : assumptions}.

Lemma class_union {X} (d : distribution X) (F : survivors) Good c delta z : proper d -> (length F <= N)%nat ->
  0 < c -> 0 < delta -> ln (c * INR N / delta) <= z -> (forall f, In f F -> whp d (c * exp (- z)) (Good f)) ->
  whp d delta (fun draws => forall f, In f F -> Good f draws).
Proof.
  intros Proper Few C Delta Large Each. eapply whp_mono; [auto|exact (whp_all d F Good _ Proper Each)| |auto].
  destruct F; [simpl; lra|]. assert (0 < INR N) by (apply lt_0_INR; simpl in Few; lia).
  apply ln_budget in Large; [|nra|easy]. apply le_INR in Few. pose proof (exp_pos (- z)).
  assert (0 < c * exp (- z)) by nra. nra.
Qed.

(* [seen] picks the observation out of a draw. *)
Lemma estimates_accurate {X} (d : distribution X) same (seen : X -> observation) F eta s n radius delta :
  proper d -> (forall u, E d (fun x => u (seen x)) = E (emit s) u) -> (length F <= N)%nat -> 0 <= radius -> 0 < delta ->
  ln (2 * INR N / delta) <= 2 * size n * (radius * radius) ->
  whp (iid d (Pos.to_nat n)) delta (fun draws =>
    accurate (fun f => average (fun x => prediction f (seen x)) n (tally same draws)) F (S eta) s radius).
Proof.
  intros Proper Marginal Few Radius Delta Large. unfold accurate. apply class_union with 2 (2 * size n * (radius * radius)); auto; [lra|]. intros f _.
  eapply whp_mono; [auto|apply (mean_close d (fun x => Q2R (prediction f (seen x))) n radius); auto|lra|].
  - intros; apply class_range.
  - intros draws _; cbv zeta. now rewrite average_tally, (Marginal (fun x => Q2R (prediction f x))).
Qed.
Lemma td_estimates_accurate F eta s n radius delta : (length F <= N)%nat -> 0 <= radius -> 0 < delta ->
  ln (2 * INR N / delta) <= 2 * size n * (radius * radius) ->
  whp (iid (exploration s) (Pos.to_nat n)) delta (fun draws =>
    accurate (fun f => average (fun t : transition => prediction f (fst (fst t))) n (tally same_transition draws))
      F (S eta) s radius).
Proof.
  apply (estimates_accurate _ _ (fun t : transition => fst (fst t))); auto. intros u.
  rewrite E_exploration; apply E_ext; intros x; cbn [fst].
  rewrite (E_ext _ _ (fun _ => u x)); intros; apply E_const; auto.
Qed.
Lemma payoff_estimate_accurate f n radius delta : 0 <= radius -> 0 < delta ->
  ln (2 / delta) <= 2 * size n * (radius * radius) ->
  whp (iid (episode f H start) (Pos.to_nat n)) delta (fun draws =>
    - radius <= Q2R (total_payoff draws * (1 # n)) - value f H start <= radius).
Proof.
  intros Radius Delta Large%ln_budget; try lra.
  eapply whp_mono; [auto|apply (mean_close _ (fun e => Q2R (payoff e)) n radius); auto|easy|].
  - intros e Draw; split; [apply (possible_episode _ _ _ _ Draw)|eapply payoff_range, Draw].
  - intros draws _ [_ ?]; now rewrite mean_payoff.
Qed.

(* Theorem 4, with the sample size that Hoeffding's inequality asks for. That covers `tight` and `adaptive` too.
   claims: thm4.estimation thm4.complete thm4.sound *)
Lemma consensus_safe p F eta n test limit phi delta t b :
  (0 < length F <= N)%nat -> 0 <= phi -> 0 < delta <= b -> decides test limit ->
  ln (2 * INR N / delta) <= 2 * size n * (phi * phi) ->
  let s := state_at p in
  safe (consensus p F n test) t b (fun '(agreed, V) t' b' =>
    accurate V F (S eta) s phi /\
    (spread_at_most F (S eta) s (limit - 2 * phi) -> agreed = true) /\
    (agreed = true -> spread_at_most F (S eta) s (limit + 2 * phi)) /\
    t' = t + size n /\ b' = b - delta).
Proof.
  intros [Some Few] Phi [Delta Affordable] Decides Large s.
  eapply safe_draw; [apply observe_asks|apply (estimates_accurate _ same_observation (fun x => x) F eta s n phi delta); auto|easy|].
  cbv beta zeta; intros draws _ Accurate. rewrite tabulate_id; apply safe_return.
  rewrite (agree_iff test limit) by (auto; now destruct F). split; [exact Accurate|].
  repeat split; intros Within f g I J; specialize (Within f g I J);
    destruct (Accurate f I) as [_ Near_f], (Accurate g J) as [_ Near_g]; cbv beta in *;
    change (fun x => prediction ?f x) with (prediction f) in *; lra.
Qed.
End Estimation.
