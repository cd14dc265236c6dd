(* The arithmetic of fixed bets: what an account and a pair have won at least, and that residuals telescope. *)
From Coq Require Import PreOmega.
From Lsvee Require Export Betting.Paths Martingales.Accounts.
Open Scope R_scope.

Lemma sum_over_app {X} (u : X -> R) a b : sum_over u (a ++ b) = sum_over u a + sum_over u b.
Proof. induction a; simpl; lra. Qed.
Lemma sum_over_le {X} (u v : X -> R) l : (forall x, In x l -> u x <= v x) -> sum_over u l <= sum_over v l.
Proof. induction l; simpl; intros; [lra|apply Rplus_le_compat; auto]. Qed.
Lemma sum_over_affine {X} b c (u : X -> R) l : sum_over (fun x => b + c * u x) l = INR (length l) * b + c * sum_over u l.
Proof. induction l; cbn [sum_over length]; [simpl|rewrite S_INR]; lra. Qed.
Lemma sum_over_const {X} b (l : list X) : sum_over (fun _ => b) l = INR (length l) * b.
Proof. induction l; cbn [sum_over length]; [simpl|rewrite S_INR]; lra. Qed.
Lemma sum_over_swap {X Y} (u : X -> Y -> R) a b :
  sum_over (fun x => sum_over (u x) b) a = sum_over (fun y => sum_over (fun x => u x y) a) b.
Proof.
  induction a as [|x a IH]; cbn [sum_over]; [rewrite sum_over_const; lra|]. rewrite IH; clear. induction b; simpl; lra.
Qed.

Lemma top_range {told : setting} i x : (0 <= top i x <= ONE)%Z.
Proof. destruct x; [apply grid_range|easy]. Qed.
Definition residual {told : setting} (e : nat * nat) (t : observation * nat * Z * option observation) : Z :=
  let '(x, a, r, x') := t in Z.min ONE (r + top (snd e) x') - grid (class (fst e) x a).

Section FixedBet.
Context (bet : Z) (Modest : (8 <= bet /\ 22 * bet <= ONE)%Z).
Let lam := real bet.

Lemma gain_at_least y : (2 * Z.abs y <= 3 * bet * ONE)%Z -> nats y - 2 * lam * lam <= nats (gain y).
Proof.
  intros Small. enough (Whole : (y <= gain y + 2 * (bet * bet))%Z).
  { apply IZR_le in Whole; rewrite plus_IZR, !mult_IZR in Whole; unfold nats, lam, real; lra. }
  unfold gain. set (m := Z.shiftr _ 26). assert (Size : (0 <= m /\ 16 * m <= 25 * bet)%Z).
  { unfold m; rewrite Z.shiftr_div_pow2 by easy. change (2 ^ 26)%Z with ONE; unfold ONE in *; Z.div_mod_to_equations; lia. }
  set (d := if (0 <=? y)%Z then _ else _). assert (Large : (9 * ONE <= 5 * d)%Z) by (unfold d, ONE in *; destruct (0 <=? y)%Z; lia).
  destruct (divide_up_spec (ONE * m) d) as [_ Ratio]; [unfold ONE in *; lia|]. set (q := divide_up _ _) in *; clearbody q d m.
  assert (q <= bet)%Z by (unfold ONE in *; nia). nia.
Qed.
Lemma bet_allowed loss : (2 * loss <= 3 * ONE)%Z -> (bet <= largest_bet loss)%Z.
Proof.
  intros Loss; apply Z.min_glb; [unfold CAP, ONE in *; lia|]. apply Z.div_le_lower_bound; [lia|]. unfold LIMIT, ONE in *; nia.
Qed.
Lemma even_bet : bet_of {| centre := ONE / 2; raw_bet := bet |} = bet.
Proof. pose proof (bet_allowed 33554432 ltac:(easy)). unfold bet_of, clamp; change (centre_of _) with 33554432%Z; cbn [raw_bet]; lia. Qed.

(* The account has staked lambda on each of the values, and has won at least this. *)
Definition banked (values : list Z) (a : account) :=
  real (stake a) = INR (length values) * lam /\ lam * sum_over real values - INR (length values) * (2 * lam * lam) <= nats (evidence a).
Lemma banked_new : banked [] new_account.
Proof. split; cbn [new_account stake evidence length sum_over INR]; autorewrite with units; lra. Qed.
Lemma banked_settle old values a : banked old a -> (forall X, In X values -> 0 <= X <= ONE)%Z ->
  banked (old ++ values) (settle {| centre := ONE / 2; raw_bet := bet |} (tally Z.eq_dec values) a).
Proof.
  intros [Stake Evidence] Range. assert (Scale : forall v, real v = 67108864 * nats v) by (unfold real, nats; intros; lra).
  unfold banked, settle; rewrite even_bet, app_length, plus_INR, sum_over_app; change (centre_of _) with 33554432%Z; cbn [stake evidence].
  rewrite nats_plus, real_plus, (Scale (total _ _)), !total_tally, sum_over_const; split; [unfold lam in *; rewrite (Scale bet) in *; lra|].
  set (won := sum_over (fun _ => nats _) _). enough (Each : sum_over (fun X => - (2 * lam * lam) + lam * real X) values <= won) by (rewrite sum_over_affine in Each; lra).
  apply sum_over_le; intros X Unit%Range. pose proof (gain_at_least (bet * (X - 33554432)) ltac:(unfold ONE in *; nia)) as Gain.
  autorewrite with units in *; fold lam in Gain |- *; lra.
Qed.
Lemma bet_positive : 8 * real 1 <= lam.
Proof. destruct Modest as [Low%IZR_le _]; unfold lam, real; lra. Qed.
Lemma banked_bound values a t : let n := INR (length values) in 0 < n -> banked values a -> nats t <= n * lam ^ 2 ->
  sum_over real values - n * (3 * lam) <= n * Q2R (mean_at_least a t).
Proof.
  intros n Some [Stake Evidence] Enough; fold n in Stake, Evidence. assert (0 < lam) by (pose proof bet_positive; unfold real in *; lra).
  assert (Staked : 0 < IZR (stake a)) by (unfold real in Stake; nra). unfold mean_at_least.
  rewrite (proj2 (Z.ltb_lt _ _) (lt_IZR _ _ Staked)). unfold Q2R; cbn [Qnum Qden].
  rewrite Z2Pos.id, mult_IZR by (apply lt_IZR in Staked; unfold ONE; lia).
  pose proof (IZR_le _ _ (Z.le_max_r 0 (evidence a - t))) as Top; rewrite minus_IZR in Top. set (top := Z.max _ _) in *.
  apply Rmult_le_reg_l with lam; [easy|]. replace (IZR (stake a)) with (67108864 * (n * lam)) by (unfold real in Stake; lra).
  replace (lam * (n * _)) with (nats top) by (unfold nats, ONE; field; lra). unfold nats in *; lra.
Qed.

Lemma winnings_at_least {told : setting} fee e h episode : (0 <= 2 * fee <= ONE)%Z ->
  - (lam * real fee + 2 * lam * lam) + - lam * real (residual e (step_at h episode)) <= nats (winnings fee (fun _ _ => - bet)%Z e (step_at h episode)).
Proof.
  intros Fee. assert (Reward : (0 <= snd (fst (step_at h episode)))%Z).
  { revert h; induction episode as [|[[x a] r] rest IH]; intros [|h]; cbn [step_at fst snd]; try easy. apply grid_range. }
  destruct (step_at h episode) as [[[x a] r] x']; cbn [winnings residual fst snd] in *.
  pose proof (grid_range (class (fst e) x a)); pose proof (top_range (snd e) x'). set (p := grid _) in *.
  replace (admissible (- bet) p fee) with (- bet)%Z by (pose proof (bet_allowed (ONE - p + fee)); unfold admissible; destruct (- bet)%Z eqn:?; lia).
  assert (Range : (- ONE <= Z.min ONE (r + top (snd e) x') - p <= ONE)%Z) by lia. generalize dependent (Z.min ONE (r + top (snd e) x') - p)%Z; intros D Range.
  replace (- bet * D - fee * Z.abs (- bet))%Z with (0 - bet * (D + fee))%Z by (rewrite Z.abs_neq; lia).
  eapply Rle_trans; [|apply gain_at_least; unfold ONE in *; nia]. autorewrite with units; fold lam; lra.
Qed.
End FixedBet.
Lemma no_winnings {told : setting} fee e t : winnings fee (fun _ _ => 0%Z) e t = 0%Z.
Proof. destruct t as [[[x a] r] x']; cbn [winnings admissible Z.abs]. now rewrite Z.mul_0_r. Qed.

Section Telescope.
Context {told : setting} {hidden : world} (Bounded : bounded) (f : nat -> nat) (g : list nat).
Hypothesis Plays : forall h, (h < H)%nat -> nth h g O = f h.

Lemma walk_telescopes eta : forall s sum e, reachable eta s sum -> possible (walk (act g None) eta s) e -> let h := (H - eta)%nat in
  0 <= Q2R (earned e) <= 1 - sum /\
  sum_over (fun j => real (residual (f (j + h), f (S (j + h)))%nat (step_at j e))) (seq 0 eta) <= Q2R (earned e) - real (top (f h) (first_observation e)).
Proof.
  induction eta as [|eta IH]; intros s sum e Reach; cbn [walk].
  { intros <-%possible_ret; cbn [earned fold_right sum_over seq first_observation top]. rewrite Q2R_0, real_0. apply Bounded in Reach; lra. }
  intros (x & Seen & ([r s'] & Move & (rest & Rest & <-%possible_ret)%possible_bind)%possible_bind)%possible_bind; auto.
  pose proof (reachable_level _ _ _ Reach) as Level. pose proof (act_valid Bounded g None (H - S eta) x) as Valid.
  assert (Sign : 0 <= Q2R r) by eauto using reward_nonnegative. destruct (IH s' (sum + Q2R r) rest) as [Range Later]; [eapply at_next; eauto|easy|].
  change (earned (_ :: rest)) with (Qred (r + earned rest)); autorewrite with q2r. split; [lra|].
  cbn [seq sum_over]; rewrite <- seq_shift, sum_over_map; cbn [step_at residual fst snd first_observation act].
  replace (H - eta)%nat with (S (H - S eta)) in Later by lia. erewrite sum_over_ext by (intros; rewrite Nat.add_succ_comm; reflexivity).
  rewrite Plays by lia; cbn [Nat.add]. change (grid (class _ x _)) with (top (f (H - S eta)%nat) (Some x)).
  autorewrite with units. pose proof (grid_below r Sign). unfold Rmin; destruct Rle_dec; lra.
Qed.
Theorem episode_telescopes e : possible (episode g None) e ->
  sum_over (fun h => real (residual (f h, f (S h)) (step_at h e))) (seq 0 H) <= real 1 + real (grid (earned e)) - real (top (f O) (first_observation e)).
Proof.
  intros (s & Start%at_start & Walk)%possible_bind; auto. destruct (walk_telescopes _ _ _ _ Start Walk) as [Range Sum].
  rewrite Nat.sub_diag in Sum. erewrite sum_over_ext in Sum by (intros; rewrite Nat.add_0_r; reflexivity).
  pose proof (grid_near (earned e) (Q2R (earned e)) 0); lra.
Qed.
End Telescope.
