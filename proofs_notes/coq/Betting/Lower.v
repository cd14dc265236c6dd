(* The lower bound, from the account of each policy that is bet on. *)
From Lsvee Require Export Betting.Capital Martingales.Policies.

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

Definition lower_capital (c : checker) := Q2R (reserve c) / 3 + holdings value (share c) 1 (returns c).

Theorem lower_supermartingale : supermartingale zeta T (1 / 3) lower_capital.
Proof.
  unfold lower_capital; split.
  - intros c [Share _]; pose proof (holdings_positive value _ Share (returns c) 1); lra.
  - intros; cbn [fresh share reserve returns holdings]; lra.
  - intros c p [Share _]; cbn [check share reserve returns]. rewrite E_plus, E_const by auto. apply Rplus_le_compat_l.
    unfold new_returns; destruct (_ =? 0)%Z; [rewrite E_const by auto; lra|]. apply deposit_fair; auto using return_fair.
Qed.

Theorem lower_stays_true c p seen : high_enough T -> funded c -> Q2R (lower c) <= value (chosen c) ->
  let next := check zeta T c p seen in lower_capital next < 1 -> Q2R (lower next) <= value (chosen next).
Proof.
  intros High [Share Reserve] Before; unfold lower_capital; cbn [check share reserve returns lower chosen]; intros Small.
  destruct first_factors; [easy|]. destruct Qle_bool; [easy|]. apply return_at_least_true; auto using value_nonnegative; lra.
Qed.
End Lower.
