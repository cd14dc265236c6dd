(* The upper bound. Only the account of one first factor has to be right: that of the regressor near Q*. *)
From Lsvee Require Export Betting.Pairs.

Section Upper.
Context {told : setting} {hidden : world} (zeta : Q) (T : Q -> Z) (f : nat -> nat).
Hypotheses (Bounded : bounded) (Near : near (Q2R zeta) f).

Definition shortfall_bound := 1 - optimum + Q2R zeta + real 1.
Lemma mean_shortfall g d : E (episode g d) (fun e => real (ONE - top (f O) (first_observation e))) <= shortfall_bound.
Proof.
  replace shortfall_bound with (1 + Q2R zeta + real 1 + -1 * optimum) by (unfold shortfall_bound; lra).
  unfold episode, optimum; rewrite E_bind, <- E_affine by auto. apply E_mono; auto; intros s Start%at_start.
  rewrite (E_first_observation (act g d) H s (fun x => real (ONE - top (f O) x))), <- E_prospect, <- E_affine by auto.
  apply E_mono; auto; intros x Seen. destruct (top_near zeta f Bounded Near _ _ _ _ Start Seen) as [_ Top].
  rewrite Nat.sub_diag in Top; autorewrite with units; lra.
Qed.

Definition upper_capital (c : checker) :=
  Q2R (reserve c) / 3 + Q2R (upper_share (share c)) * worth shortfall_bound (shortfall c (f O)).
Lemma upper_share_real d : Q2R (upper_share d) = Q2R d / 3.
Proof. unfold upper_share; rewrite Q2R_div by easy. unfold Q2R at 2; simpl; lra. Qed.

Theorem upper_supermartingale : supermartingale zeta T (1 / 3) upper_capital.
Proof.
  unfold upper_capital; split.
  - intros c [? _]; rewrite upper_share_real. pose proof (worth_positive shortfall_bound (shortfall c (f O))); nra.
  - intros; cbn [fresh share reserve shortfall]; rewrite worth_new, upper_share_real; lra.
  - intros c p [? _]; cbn [check share reserve shortfall]. rewrite E_affine, upper_share_real by auto.
    apply Rplus_le_compat_l, Rmult_le_compat_l; [lra|]. unfold new_shortfall, remember_nat.
    erewrite E_ext by (intros seen; now rewrite remember_id, worth_settle, sum_over_map).
    rewrite E_mult; apply at_most_times; [left; apply worth_positive|]. apply play_fair; intros d; cbn [snd].
    apply wager_fair; auto using mean_shortfall. intros e; destruct (first_observation e) as [x|]; [|easy].
    apply Zle_minus_le_0, grid_range.
Qed.

Theorem upper_stays_true c p seen : high_enough T -> funded c -> optimum <= Q2R (upper c) ->
  let next := check zeta T c p seen in member f (live next) -> upper_capital next < 1 -> optimum <= Q2R (upper next).
Proof.
  intros High [Share Reserve] Before next Member%member_first Small; [|apply Bounded].
  assert (First : In (f O) (first_factors (live next))) by apply nodup_In, (in_map fst _ _ Member).
  set (bound := fun i => mean_at_least (shortfall next i) (T (upper_share (share c)))).
  change (upper next) with (new_upper zeta c bound (first_factors (live next))).
  assert (Own : Q2R (bound (f O)) <= shortfall_bound).
  { apply account_bound; [easy|rewrite upper_share_real; lra| |unfold upper_capital in Small; cbn [next check share reserve] in Small; lra].
    pose proof (optimum_at_most_1 Bounded); destruct Near; unfold shortfall_bound, real; lra. }
  destruct (first_factors (live next)) as [|i others]; [easy|]. apply (least_spec bound) in First; [|easy].
  cbn [new_upper]; autorewrite with q2r. apply Rmin_glb; [easy|].
  replace (Q2R 1) with 1 by (unfold Q2R; simpl; lra). replace (Q2R (1 # _)) with (real 1) by reflexivity.
  unfold shortfall_bound in Own; lra.
Qed.
End Upper.
