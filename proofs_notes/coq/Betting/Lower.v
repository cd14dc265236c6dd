(* The lower bound. The k-th policy bet on has the share 1/(3k(k + 1)), and those after it have 1/(3(k + 1)) in all. *)
From Lsvee Require Export Betting.Capital.

Lemma lower_share_real d k : let n := IZR (Zpos k) in
  1 <= n /\ Q2R (lower_share d k) = Q2R d / 3 * (/ n - / IZR (Zpos (k + 1))) /\ 0 < / IZR (Zpos (k + 1)) < / n.
Proof.
  intros n. assert (1 <= n) by (apply IZR_le; lia). unfold lower_share; rewrite Q2R_mult; unfold Q2R at 2; cbn [Qnum Qden].
  rewrite !Pos2Z.inj_mul, Pos2Z.inj_add, !mult_IZR, plus_IZR; fold n.
  repeat split; [easy|field; lra|apply Rinv_0_lt_compat; lra|apply Rinv_lt_contravar; nra].
Qed.

Section Lower.
Context {told : setting} {hidden : world} (zeta : Q) (T : Q -> Z).
Hypothesis Bounded : bounded.

Lemma mean_return g : E (episode g None) (fun e => real (grid (earned e))) <= value g.
Proof.
  apply E_mono; auto; intros e Sign%(payoff_nonnegative Bounded).
  assert (Same : Q2R (earned e) = Q2R (payoff e)).
  { clear; induction e as [|[[x a] r] e IH]; [easy|]. cbn [earned fold_right payoff snd]; autorewrite with q2r; now rewrite <- IH. }
  rewrite <- Same in *. now apply grid_below.
Qed.
Lemma return_fair g ds w a :
  E (play g ds) (fun seen => worth (value g) (settle w (tally Z.eq_dec (own_returns seen)) a)) <= worth (value g) a.
Proof.
  set (won := fun e : option (nat * nat) * list transition =>
    match fst e with None => growth (value g) w (grid (earned (snd e))) | Some _ => 0 end).
  rewrite (E_ext _ _ (fun seen => worth (value g) a * exp (sum_over won seen))).
  - rewrite E_mult; apply at_most_times; [left; apply worth_positive|]. apply play_fair; intros [d|]; cbn [won fst snd].
    + rewrite E_const, exp_0 by auto; lra.
    + apply wager_fair; auto using mean_return. intros; apply grid_range.
  - intros seen; rewrite worth_settle; do 2 f_equal. unfold own_returns.
    induction seen as [|[[d|] e] seen IH]; cbn [flat_map fst snd app sum_over won]; rewrite ?IH; lra.
Qed.

Fixpoint holdings (d : Q) (k : positive) (accounts : list (list nat * account)) : R :=
  match accounts with
  | [] => Q2R d / 3 * / IZR (Zpos k)
  | (g, a) :: rest => Q2R (lower_share d k) * worth (value g) a + holdings d (k + 1) rest
  end.
Definition lower_capital (c : checker) := Q2R (reserve c) / 3 + holdings (share c) 1 (returns c).

Section Holdings.
Context (d : Q) (Share : 0 < Q2R d).
Lemma lower_share_positive k : 0 < Q2R (lower_share d k).
Proof. destruct (lower_share_real d k) as (? & -> & ?); nra. Qed.
Lemma holdings_positive accounts : forall k, 0 < holdings d k accounts.
Proof.
  induction accounts as [|[g a] rest IH]; intros k; cbn [holdings]; [destruct (lower_share_real d k) as (? & _ & ?); nra|].
  specialize (IH (k + 1)%positive); pose proof (lower_share_positive k); pose proof (worth_positive (value g) a); nra.
Qed.
Lemma deposit_fair {A} (law : distribution A) g (u : A -> account -> account) accounts : proper law ->
  (forall a, E law (fun seen => worth (value g) (u seen a)) <= worth (value g) a) ->
  forall k, E law (fun seen => holdings d k (deposit g (u seen) accounts)) <= holdings d k accounts.
Proof.
  intros Proper Fair; induction accounts as [|[g' a] rest IH]; intros k; pose proof (lower_share_positive k); cbn [deposit].
  - cbn [holdings]; rewrite E_plus, E_mult, E_const by auto. specialize (Fair new_account); rewrite worth_new in Fair.
    destruct (lower_share_real d k) as (_ & ? & _); nra.
  - destruct (same_factors g g') as [<-|_]; cbn [holdings]; rewrite E_plus, ?E_const by auto.
    + rewrite E_mult; specialize (Fair a); nra.
    + specialize (IH (k + 1)%positive); lra.
Qed.
Lemma return_at_least_true g accounts : high_enough T ->
  forall k, holdings d k accounts < 1 -> Q2R (return_at_least T d g k accounts) <= value g.
Proof.
  intros High; pose proof (value_nonnegative Bounded g).
  induction accounts as [|[g' a] rest IH]; intros k; cbn [holdings return_at_least]; [now rewrite Q2R_0|]; intros Small.
  pose proof (holdings_positive rest (k + 1)); pose proof (lower_share_positive k); pose proof (worth_positive (value g') a).
  destruct (same_factors g g') as [<-|_]; [apply account_bound; auto; lra|apply IH; nra].
Qed.
End Holdings.

Theorem lower_supermartingale : supermartingale zeta T (1 / 3) lower_capital.
Proof.
  unfold lower_capital; split.
  - intros c [Share _]; pose proof (holdings_positive _ Share (returns c) 1); lra.
  - intros; cbn [fresh share reserve returns holdings]; lra.
  - intros c p [Share _]; cbn [check share reserve returns]. rewrite E_plus, E_const by auto. apply Rplus_le_compat_l.
    unfold new_returns; destruct (_ =? 0)%Z; [rewrite E_const by auto; lra|]. apply deposit_fair; auto using return_fair.
Qed.

Theorem lower_stays_true c p seen : high_enough T -> funded c -> Q2R (lower c) <= value (chosen c) ->
  let next := check zeta T c p seen in lower_capital next < 1 -> Q2R (lower next) <= value (chosen next).
Proof.
  intros High [Share Reserve] Before; unfold lower_capital; cbn [check share reserve returns lower chosen]; intros Small.
  destruct first_factors; [easy|]. destruct Qle_bool; [easy|]. apply return_at_least_true; auto; lra.
Qed.
End Lower.
