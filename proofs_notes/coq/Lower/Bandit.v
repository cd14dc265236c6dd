(* Theorem 2, by the paper's steps. They hold for a randomised algorithm as they stand, so no seed is ever fixed. *)
From Lsvee Require Export Lower.Pinsker Statements.
Export AppendixA.
Open Scope R_scope.

Lemma coin_proper {A} p (a b : A) : 0 <= p <= 1 -> proper (coin p a b).
Proof. split; [intros w x [[= <- _]|[[= <- _]|[]]]|simpl]; lra. Qed.
Lemma E_coin {A} p (a b : A) u : E (coin p a b) u = p * u a + (1 - p) * u b.
Proof. simpl; ring. Qed.
Lemma play_proper mean learner : (forall a, 0 <= mean a <= 1) -> proper (play mean learner).
Proof.
  intros Range; induction learner; cbn [play]; auto.
  apply proper_bind; [now apply coin_proper|]; intros paid; apply proper_bind; [|intros []]; auto.
Qed.
Lemma E_pull mean a go_on u : E (play mean (Pull a go_on)) u =
  mean a * E (play mean (go_on true)) (fun o => u (fst o, (a, true) :: snd o)) +
  (1 - mean a) * E (play mean (go_on false)) (fun o => u (fst o, (a, false) :: snd o)).
Proof. cbn [play]; rewrite E_bind, E_coin, !E_bind. do 2 f_equal; apply E_ext; intros []; apply E_ret. Qed.
Lemma bandit_range eps i a : 0 <= eps <= 1 / 2 -> 0 <= bandit eps i a <= 1.
Proof. unfold bandit; destruct Nat.eqb; lra. Qed.

(* The paper's P_0, N_i and log (1/(1 - 4 eps^2)). *)
Definition fair := play (fun _ => 1 / 2).
Definition pulls_of (i : nat) learner := E (fair learner) (fun o => sum_over (fun pull => indicator (fst pull = i)) (snd o)).
Definition log_gap (eps : R) := ln (/ (1 - 4 * eps ^ 2)).
Lemma fair_proper learner : proper (fair learner).
Proof. apply play_proper; intros; lra. Qed.
Global Hint Resolve fair_proper : core.
Lemma pulls_of_pos i learner : 0 <= pulls_of i learner.
Proof. apply E_ge; auto; intros o _. apply sum_over_range; intros; indicators; lra. Qed.

Section Gap.
Context (eps : R) (Small : 0 < eps < 1 / 2).

(* How many times as likely some pulls are under P_i as under P_0. *)
Fixpoint ratio (i : nat) (pulls : list (nat * bool)) : R :=
  match pulls with
  | [] => 1
  | (a, paid) :: later => (if a =? i then if paid then 1 + 2 * eps else 1 - 2 * eps else 1) * ratio i later
  end.
Lemma ratio_pos i pulls : 0 < ratio i pulls.
Proof. induction pulls as [|[a []] later]; cbn [ratio]; try destruct (a =? i); nra. Qed.
Lemma change_of_law i learner : forall u,
  E (play (bandit eps i) learner) u = E (fair learner) (fun o => ratio i (snd o) * u o).
Proof.
  unfold fair; induction learner as [a|d ? go_on IH|a go_on IH]; intros u.
  - simpl; ring.
  - cbn [play]; rewrite !E_bind; apply E_ext; auto.
  - rewrite !E_pull, !IH, <- !E_mult; cbn [fst snd ratio]; unfold bandit.
    f_equal; apply E_ext; intros; destruct (a =? i); field.
Qed.

(* The divergence of P_0 from P_i. By [change_of_law], [ratio] is the density of the one against the other.
   claims: thm2.kl *)
Lemma divergence i learner : 2 * E (fair learner) (fun o => - ln (ratio i (snd o))) = pulls_of i learner * log_gap eps.
Proof.
  unfold pulls_of, fair; induction learner as [a|d ? go_on IH|a go_on IH].
  - simpl; rewrite ln_1; ring.
  - cbn [play]; rewrite !E_bind, (Rmult_comm _ (log_gap eps)), <- !E_mult. apply E_ext; intros; rewrite IH; ring.
  - assert (Step : forall c paid, 0 < c -> E (fair (go_on paid)) (fun o => - ln (c * ratio i (snd o))) =
      - ln c + E (fair (go_on paid)) (fun o => - ln (ratio i (snd o)))).
    { intros c paid Pos. rewrite <- (E_const (fair (go_on paid)) (- ln c)), <- E_plus by auto.
      apply E_ext; intros; rewrite ln_mult by auto using ratio_pos; ring. }
    assert (Both : log_gap eps = - ln (1 + 2 * eps) - ln (1 - 2 * eps)).
    { unfold log_gap; replace (1 - 4 * eps ^ 2) with ((1 + 2 * eps) * (1 - 2 * eps)) by ring. rewrite ln_Rinv, ln_mult; nra. }
    rewrite !E_pull; cbn [fst snd ratio sum_over]. unfold fair in Step.
    rewrite !Step, !E_plus, !E_const by (apply fair_proper || (destruct (a =? i); lra)).
    pose proof (IH true); pose proof (IH false). destruct (Nat.eqb_spec a i); indicators; try easy; rewrite ?ln_1; lra.
Qed.

Lemma log_gap_pos : 0 <= log_gap eps.
Proof. rewrite <- ln_1; apply ln_mono; [lra|]. rewrite <- Rinv_1 at 1; apply Rinv_le_contravar; nra. Qed.

(* No event is much likelier under P_i than under P_0, unless arm i is pulled often.
   claims: thm2.advantage *)
Lemma advantage i learner P :
  Pr (play (bandit eps i) learner) P - Pr (fair learner) P <= sqrt (pulls_of i learner * log_gap eps) / 2.
Proof.
  pose proof (pinsker _ (fair_proper learner) (fun o => ratio i (snd o)) P (fun _ => ratio_pos _ _)) as Pinsker.
  cbv beta in Pinsker; rewrite <- change_of_law in Pinsker. fold (Pr (play (bandit eps i) learner) P) in Pinsker.
  lapply Pinsker; [clear Pinsker; intros Pinsker|].
  - rewrite <- divergence. set (more := _ - _) in *. enough (2 * more <= sqrt (2 * E (fair learner) (fun o => - ln (ratio i (snd o))))) by lra.
    eapply Rle_trans; [apply Rle_abs|]. rewrite <- sqrt_Rsqr_abs; apply sqrt_le_1_alt; unfold Rsqr; lra.
  - rewrite <- (E_const (play (bandit eps i) learner) 1) by (apply play_proper; intros; apply bandit_range; lra).
    rewrite change_of_law; apply E_ext; intros; ring.
Qed.

(* The mean over i of the probability of naming i under P_i, for an algorithm with at most T pulls on average under P_0.
   claims: thm2.success *)
Lemma mean_success arms learner T : (0 < arms)%nat -> E (fair learner) (fun o => INR (length (snd o))) <= T ->
  E (uniform arms) (fun i => Pr (play (bandit eps i) learner) (fun o => fst o = i)) <=
  / INR arms + sqrt (T * log_gap eps / INR arms) / 2.
Proof.
  intros Some Few. pose proof log_gap_pos as Log. assert (0 < / INR arms) by now apply Rinv_0_lt_compat, lt_0_INR.
  apply Rle_trans with (E (uniform arms) (fun i =>
    Pr (fair learner) (fun o => fst o = i) + / 2 * sqrt (log_gap eps * pulls_of i learner))).
  { apply E_mono; auto; intros i _. pose proof (advantage i learner (fun o => fst o = i)). rewrite (Rmult_comm (log_gap _)); lra. }
  rewrite E_plus, E_mult. apply Rplus_le_compat.
  - unfold Pr; rewrite E_swap. apply E_le; auto using uniform_hits.
  - rewrite Rmult_comm; apply Rmult_le_compat_r; [lra|].
    eapply Rle_trans; [apply E_sqrt; auto using Rmult_le_pos, pulls_of_pos|]. apply sqrt_le_1_alt. rewrite E_mult.
    enough (E (uniform arms) (fun i => pulls_of i learner) <= / INR arms * T) by (unfold Rdiv; nra).
    apply Rle_trans with (/ INR arms * E (fair learner) (fun o => INR (length (snd o)))); [|nra].
    unfold pulls_of; rewrite E_swap, <- E_mult. apply E_mono; auto; intros [named pulls] _; cbn [snd].
    induction pulls as [|pull later IH]; cbn [sum_over length]; [rewrite E_const by auto; simpl; lra|].
    rewrite E_plus, S_INR. pose proof (uniform_hits arms (fst pull) Some); lra.
Qed.
End Gap.

Lemma under_root eps c : 0 <= c -> 0 < eps <= sqrt c -> eps ^ 2 <= c.
Proof. intros Pos%sqrt_sqrt ?; nra. Qed.

(* For a small gap, log (1/(1 - 4 eps^2)) is at most 8 eps^2.
   claims: thm2.log_gap *)
Lemma log_gap_bound eps : eps ^ 2 <= 1 / 8 -> log_gap eps <= 8 * eps ^ 2.
Proof.
  intros Small; pose proof (pow2_ge_0 eps). rewrite <- (ln_exp (8 * _)). apply ln_mono; [apply Rinv_0_lt_compat; lra|].
  eapply Rle_trans; [|apply exp_ineq1_le]. apply Rmult_le_reg_l with (1 - 4 * eps ^ 2); [lra|]. rewrite Rinv_r; nra.
Qed.

(* The probability of naming i within T pulls. *)
Definition success mean (i : nat) learner (T : R) := Pr (play mean learner) (fun o => fst o = i /\ INR (length (snd o)) <= T).
Lemma success_name mean i a T : success mean i (Name a) T = indicator (a = i /\ 0 <= T).
Proof. unfold success, Pr; cbn [play]; now rewrite E_ret. Qed.
Lemma success_toss mean i d Proper go_on T : success mean i (Toss d Proper go_on) T = E d (fun z => success mean i (go_on z) T).
Proof. apply E_bind. Qed.
Lemma success_pull mean i a go_on T : success mean i (Pull a go_on) T =
  mean a * success mean i (go_on true) (T - 1) + (1 - mean a) * success mean i (go_on false) (T - 1).
Proof.
  unfold success, Pr; rewrite E_pull; cbn [fst snd length].
  do 2 f_equal; apply E_ext; intros; rewrite S_INR; indicators; intuition lra.
Qed.
Lemma error_success eps i learner T : 0 <= eps <= 1 / 2 -> error eps i learner T = 1 - success (bandit eps i) i learner T.
Proof.
  intros Range; unfold success; rewrite <- Pr_complement by auto using play_proper, bandit_range.
  apply E_ext; intros [named pulls]; cbn [fst snd]. destruct (Nat.eq_dec named i), (Rle_dec (INR (length pulls)) T); indicators; intuition lra.
Qed.

(* An algorithm may stop when it likes. Cutting it off after T pulls keeps each of its successes. *)
Fixpoint cut_off (learner : bandit_algorithm) (T : R) :=
  match learner with
  | Name a => Name a
  | Toss d Proper go_on => Toss d Proper (fun z => cut_off (go_on z) T)
  | Pull a go_on => if Rle_dec 1 T then Pull a (fun paid => cut_off (go_on paid) (T - 1)) else Name O
  end.
Lemma cut_off_pulls learner : forall T, 0 <= T -> E (fair (cut_off learner T)) (fun o => INR (length (snd o))) <= T.
Proof.
  unfold fair; induction learner as [a|d ? go_on IH|a go_on IH]; intros T Pos; cbn [cut_off].
  - simpl; lra.
  - cbn [play]; rewrite E_bind; apply E_le; auto.
  - destruct Rle_dec; [|simpl; lra]. rewrite E_pull; cbn [snd length].
    rewrite !(E_ext _ (fun o => INR (S _)) _ (fun o => S_INR _)), !E_plus, !E_const by apply fair_proper.
    pose proof (IH true (T - 1) ltac:(lra)); pose proof (IH false (T - 1) ltac:(lra)); lra.
Qed.
Lemma cut_off_success mean i learner : (forall a, 0 <= mean a <= 1) ->
  forall T, success mean i learner T <= success mean i (cut_off learner T) T.
Proof.
  intros Range; induction learner as [a|d ? go_on IH|a go_on IH]; intros T; cbn [cut_off].
  - lra.
  - rewrite !success_toss; apply E_mono; auto.
  - pose proof (Range a); destruct Rle_dec; rewrite !success_pull.
    + pose proof (IH true (T - 1)); pose proof (IH false (T - 1)); nra.
    + assert (Late : forall paid, success mean i (go_on paid) (T - 1) <= 0).
      { intros; apply E_le; [now apply play_proper|]; intros o _. pose proof (pos_INR (length (snd o))); indicators; lra. }
      pose proof (Late true); pose proof (Late false); rewrite success_name; indicators; nra.
Qed.

(* Theorem 2 on average over which arm is best.
   claims: thm2 *)
Lemma hard_on_average arms eps learner : (2 <= arms)%nat -> 0 < eps -> eps ^ 2 <= 1 / 8 ->
  E (uniform arms) (fun i => success (bandit eps i) i learner (INR arms / (72 * eps ^ 2))) <= 2 / 3.
Proof.
  intros Two Pos Small. assert (Half : 0 < eps < 1 / 2) by nra. pose proof (le_INR _ _ Two) as Arms; simpl in Arms.
  assert (Range : forall i a, 0 <= bandit eps i a <= 1) by (intros; apply bandit_range; lra).
  set (T := INR arms / _). assert (Budget : 0 <= T) by (left; apply Rdiv_lt_0_compat; nra).
  apply Rle_trans with (E (uniform arms) (fun i => Pr (play (bandit eps i) (cut_off learner T)) (fun o => fst o = i))).
  { apply E_mono; [apply proper_uniform; lia|]; intros i _. eapply Rle_trans; [apply cut_off_success, Range|].
    apply Pr_mono; [auto using play_proper|tauto]. }
  eapply Rle_trans; [apply mean_success, cut_off_pulls; auto; lia|].
  assert (/ INR arms <= / 2) by (apply Rinv_le_contravar; lra).
  enough (sqrt (T * log_gap eps / INR arms) <= 1 / 3) by lra.
  rewrite <- (sqrt_square (1 / 3)) by lra; apply sqrt_le_1_alt. apply Rmult_le_reg_l with (72 * eps ^ 2); [nra|].
  replace (_ * (T * _ / _)) with (log_gap eps) by (unfold T; field; lra). pose proof (log_gap_bound eps Small); lra.
Qed.
Lemma hard_bandit arms eps learner : (2 <= arms)%nat -> 0 < eps -> eps ^ 2 <= 1 / 8 ->
  exists i, (i < arms)%nat /\ success (bandit eps i) i learner (INR arms / (72 * eps ^ 2)) <= 2 / 3.
Proof.
  intros Two Pos Small. destruct (some_at_most_mean arms (fun i => success (bandit eps i) i learner (INR arms / (72 * eps ^ 2))))
    as (i & Arm & Worst); [lia|]. exists i; split; [easy|]. eapply Rle_trans; [exact Worst|now apply hard_on_average].
Qed.

Theorem theorem2_proved : theorem2.
Proof.
  intros arms eps learner Two Gap. assert (Small : eps ^ 2 <= 1 / 8) by (apply under_root; lra).
  destruct (hard_bandit arms eps learner) as (i & ? & ?); try easy.
  exists i; split; [easy|]. rewrite error_success by nra; lra.
Qed.
