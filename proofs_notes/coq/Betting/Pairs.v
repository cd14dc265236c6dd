(* Elimination. A regressor within zeta of Q* has residuals whose mean the fee covers, so its pairs stay poor. *)
From Lsvee Require Export Betting.Survivors Betting.Capital.
Open Scope R_scope.

(* One step of a pair: the bet as cut down cannot be ruined, and the winnings are at most a logarithm. *)
Lemma winnings_sound {told : setting} fee bet e x a : (0 <= fee)%Z -> exists b, forall r x',
  exp (nats (winnings fee bet e (x, a, grid r, x'))) <=
  1 - real fee * Rabs b - b * real (grid (class (fst e) x a)) + b * Rmin 1 (real (grid r) + real (top (snd e) x')).
Proof.
  intros Fee; cbn [winnings]. set (p := grid (class _ x a)); set (b := admissible _ _ _). exists (real b); intros r x'.
  eapply Rle_trans; [apply gain_sound|autorewrite with units; lra].
  assert (Target : (0 <= Z.min ONE (grid r + top (snd e) x') <= ONE)%Z).
  { pose proof (grid_range r); assert (0 <= top (snd e) x')%Z by (destruct x'; [apply grid_range|easy]); lia. }
  pose proof (largest_bet_safe (ONE - p + fee)) as Down; pose proof (largest_bet_safe (p + fee)) as Up.
  assert (Cut : (- largest_bet (ONE - p + fee) <= b <= largest_bet (p + fee))%Z) by (unfold b, admissible; destruct (bet x a); lia).
  assert (Unit : (0 <= p <= ONE)%Z) by apply grid_range. clearbody b p.
  generalize dependent (largest_bet (p + fee)); generalize dependent (largest_bet (ONE - p + fee)).
  generalize dependent (Z.min ONE (grid r + top (snd e) x')); generalize (LIMIT * ONE)%Z; generalize dependent ONE.
  intros; destruct (Z.abs_spec b) as [[? ->]|[? ->]]; nia.
Qed.

Section Pairs.
Context {told : setting} {hidden : world} (zeta : Q) (T : Q -> Z) (f : nat -> nat).
Hypotheses (Bounded : bounded) (Near : near (Q2R zeta) f).

Lemma prediction_near eta s sum x a : reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
  - Q2R zeta - real 1 <= real (grid (class (f (H - S eta)%nat) x a)) - backup (Vstar eta) s x a <= Q2R zeta.
Proof.
  intros Reach Seen Valid. apply grid_near; [|eapply Rabs_between, Near; eauto].
  pose proof (earned_nonnegative Bounded _ _ _ Reach); pose proof (Qstar_range Bounded _ _ _ _ _ Reach Seen Valid); lra.
Qed.
Lemma top_near eta s sum x' : reachable eta s sum -> possible (next_observation eta s) x' ->
  0 <= prospect eta s x' <= 1 - sum /\
  - Q2R zeta - real 1 <= real (top (f (H - eta)%nat) x') - prospect eta s x' <= Q2R zeta.
Proof.
  intros Reach; destruct eta as [|eta]; cbn [next_observation].
  { intros <-%possible_ret; cbn [prospect top]. apply Bounded in Reach. destruct Near; unfold real; lra. }
  intros (x & Seen & <-%possible_ret)%possible_bind; auto; cbn [prospect top]. assert (Actions : (0 < K)%nat) by apply Bounded.
  assert (Range : 0 <= best K (backup (Vstar eta) s x) <= 1 - sum) by eauto using best_within, Qstar_range.
  split; [easy|]. apply grid_near; [pose proof (earned_nonnegative Bounded _ _ _ Reach); lra|].
  set (q := fun a => Q2R (class (f (H - S eta)%nat) x a)); rewrite (greedy_best K _ x q) by easy.
  assert (Close : forall a, (a < K)%nat -> - Q2R zeta <= q a - backup (Vstar eta) s x a <= Q2R zeta)
    by (intros; eapply Rabs_between, Near; eauto).
  assert (First := Close O Actions); clear - Close First. induction K as [|a IH]; cbn [best]; [easy|].
  specialize (IH (fun b Valid => Close b (Nat.lt_lt_succ_r _ _ Valid))); specialize (Close a (Nat.lt_succ_diag_r a)).
  unfold Rmax; repeat destruct Rle_dec; lra.
Qed.

(* The mean of min (1, r + max f(x', .)), as the checker rounds it, is close to Q*. *)
Definition mean_target eta s x a := E (respond s x a) (fun '(r, s') =>
  E (next_observation eta s') (fun x' => Rmin 1 (real (grid r) + real (top (f (H - eta)%nat) x')))).
Lemma target_near eta s sum x a : reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
  - Q2R zeta - 2 * real 1 <= mean_target eta s x a - backup (Vstar eta) s x a <= Q2R zeta.
Proof.
  intros Reach Seen Valid; unfold mean_target, backup; rewrite <- E_minus. apply E_within; auto; intros [r s'] Move.
  rewrite <- E_prospect, <- (E_const (next_observation eta s') (Q2R r)), <- E_plus, <- E_minus by auto. apply E_within; auto; intros x' Next.
  destruct (top_near eta s' (sum + Q2R r) x') as [Range Top]; [eapply at_next; eauto|easy|].
  pose proof (earned_nonnegative Bounded _ _ _ Reach). assert (0 <= Q2R r) by eauto using reward_nonnegative.
  assert (- 0 - real 1 <= real (grid r) - Q2R r <= 0) by (apply grid_near; lra).
  destruct Near as [? _]. unfold Rmin; destruct Rle_dec; lra.
Qed.

(* The fee covers the mean of the rounded residual, at each state, observation and action.
   claims: betting.fair *)
Lemma residual_within_fee eta s sum x a : reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
  Rabs (mean_target eta s x a - real (grid (class (f (H - S eta)%nat) x a))) <= real (fee zeta).
Proof.
  intros Reach Seen Valid. pose proof (prediction_near _ _ _ _ _ Reach Seen Valid); pose proof (target_near _ _ _ _ _ Reach Seen Valid).
  pose proof (fee_covers zeta). assert (0 < real 1) by (unfold real; lra). apply Rabs_between; lra.
Qed.

Theorem pair_fair g d h bet : (h < H)%nat ->
  E (episode g d) (fun e => exp (nats (winnings (fee zeta) bet (f h, f (S h)) (step_at h e)))) <= 1.
Proof.
  intros Level. apply (step_fair (act g d) h (fun t => exp (nats (winnings _ _ _ t))) (act_valid Bounded g d) Level); intros eta s sum x a -> Reach Seen Valid.
  pose proof (fee_covers zeta) as Fee. destruct Near as [Sign _].
  destruct (winnings_sound (fee zeta) bet (f (H - S eta)%nat, f (S (H - S eta))) x a) as [b Bound].
  { apply le_IZR; unfold real in Fee; lra. }
  replace (S (H - S eta)) with (H - eta)%nat in * by (apply reachable_level in Reach; lia). cbn [fst snd] in Bound.
  pose proof (residual_within_fee _ _ _ _ _ Reach Seen Valid) as Drift%Rabs_between.
  set (p := real (grid (class _ x a))) in *. apply Rle_trans with (1 - real (fee zeta) * Rabs b - b * p + b * mean_target eta s x a).
  - unfold mean_target; rewrite <- E_affine by auto. apply E_mono; auto; intros [r s'] _.
    rewrite <- E_affine by auto. apply E_mono; auto.
  - unfold Rabs; destruct Rcase_abs; nra.
Qed.

Definition pair_wealth (c : checker) (h : nat) := exp (nats (wealth c h (f h, f (S h)))).
Definition pairs_capital (c : checker) :=
  Q2R (reserve c) / 3 + Q2R (pair_share (share c)) * sum_over (pair_wealth c) (seq 0 H).
Lemma pair_share_real d : Q2R (pair_share d) * INR H = Q2R d / 3.
Proof.
  assert (0 < INR H) by apply lt_0_INR, Bounded. unfold pair_share; rewrite Q2R_div, Q2R_mult.
  - unfold Q2R at 2 3; cbn [Qnum Qden inject_Z]; rewrite <- INR_IZR_INZ; field; lra.
  - destruct Bounded; unfold Qeq; cbn [Qnum Qden Qmult inject_Z]; lia.
Qed.
Lemma pair_share_positive c : funded c -> 0 < Q2R (pair_share (share c)).
Proof. intros [Share _]; pose proof (pos_INR H); pose proof (pair_share_real (share c)); nra. Qed.
Lemma pair_wealth_sum c h : 0 <= sum_over (pair_wealth c) (seq 0 H) /\ (In h (seq 0 H) -> pair_wealth c h <= sum_over (pair_wealth c) (seq 0 H)).
Proof. apply sum_over_In; left; apply exp_pos. Qed.

Lemma pair_round c p h : (h < H)%nat ->
  E (play (played p) (detours p)) (fun seen => pair_wealth (check zeta T c p seen) h) <= pair_wealth c h.
Proof.
  intros Level. set (won := fun e : option (nat * nat) * list transition =>
    nats (winnings (fee zeta) (pair_bet p h (f h, f (S h))) (f h, f (S h)) (step_at h (snd e)))).
  rewrite (E_ext _ _ (fun seen => pair_wealth c h * exp (sum_over won seen))).
  - rewrite E_mult; apply at_most_times; [left; apply exp_pos|]. apply play_fair; intros; now apply pair_fair.
  - intros seen; unfold pair_wealth; cbn [check wealth]; unfold new_wealth, remember_nat, remember_pair.
    now rewrite !remember_id, nats_plus, total_tally, sum_over_map, exp_plus.
Qed.
Theorem pairs_supermartingale : supermartingale zeta T (1 / 3) pairs_capital.
Proof.
  unfold pairs_capital; split.
  - intros c Pos%pair_share_positive. destruct (pair_wealth_sum c O); nra.
  - intros d left F U L g; cbn [fresh share reserve]. replace (sum_over _ _) with (INR H); [rewrite pair_share_real; lra|].
    rewrite <- (seq_length H 0) at 1. induction (seq 0 H) as [|h levels IH]; [easy|]; cbn [length sum_over].
    rewrite S_INR, IH; unfold pair_wealth at 2; cbn [wealth fresh]; rewrite nats_0, exp_0; lra.
  - intros c p Pos%pair_share_positive; cbn [check share reserve]. rewrite E_affine by auto.
    apply Rplus_le_compat_l, Rmult_le_compat_l; [lra|].
    assert (Levels : Forall (fun h => h < H)%nat (seq 0 H)) by (apply Forall_forall; intros h ?%in_seq; lia).
    induction Levels; cbn [sum_over]; [rewrite E_const by auto; lra|]. rewrite E_plus; apply Rplus_le_compat; auto using pair_round.
Qed.

Theorem survives c p seen : high_enough T -> funded c -> member f (live c) ->
  pairs_capital (check zeta T c p seen) < 1 -> member f (live (check zeta T c p seen)).
Proof.
  intros High Funded Member Small. apply member_stays; [easy|]; intros h Level. pose proof (pair_share_positive c Funded) as Pos.
  destruct (pair_wealth_sum (check zeta T c p seen) h) as [_ One]. specialize (One ltac:(apply in_seq; lia)).
  unfold pairs_capital in Small; cbn [check share reserve] in Small; destruct Funded.
  assert (Poor : Q2R (pair_share (share c)) * pair_wealth (check zeta T c p seen) h < 1) by nra.
  apply (below_threshold T) in Poor; auto. apply Z.ltb_lt, lt_IZR. unfold nats in Poor; cbn [check wealth] in Poor; lra.
Qed.
End Pairs.
