(* The three capitals start at delta/3 each. While their sum is below 1, all that the checker says is true. *)
From Lsvee Require Export Betting.Upper Betting.Lower.

Theorem betting_survival_proved : betting_survival.
Proof.
  intros told hidden zeta delta T F f Bounded High Member Near. replace (Q2R delta / 3) with (1 / 3 * Q2R delta) by lra.
  apply guarded_always, (guarded_by zeta T _ (pairs_capital f) (fun F _ _ _ => member f F));
    [lra|now apply pairs_supermartingale|easy|intros; now apply survives].
Qed.

Theorem betting_lower_bound_proved : betting_lower_bound.
Proof.
  intros told hidden zeta delta T F Bounded High. replace (Q2R delta / 3) with (1 / 3 * Q2R delta) by lra.
  apply guarded_always, (guarded_by zeta T _ lower_capital (fun _ _ L g => Q2R L <= value g));
    [lra|now apply lower_supermartingale|rewrite Q2R_0; now apply value_nonnegative|intros; now apply lower_stays_true].
Qed.

Section Verdict.
Context {told : setting} {hidden : world} (Bounded : bounded).

Lemma walk_at_most_optimal g eta : forall s, E (walk (act g None) eta s) (fun e => Q2R (payoff e)) <= Vstar eta s.
Proof.
  induction eta as [|eta IH]; intros s; [cbn [walk]; rewrite E_ret; simpl; rewrite Q2R_0; lra|].
  rewrite E_walk; apply E_mono; auto; intros x _; cbv zeta.
  eapply Rle_trans; [|apply best_ge, (act_valid Bounded g None (H - S eta) x)]. apply E_mono; auto; intros [r s'] _; cbn [payoff].
  erewrite E_ext by (intros; apply Q2R_plus). rewrite E_plus, E_const by auto. now apply Rplus_le_compat_l.
Qed.
Lemma value_at_most_optimum g : value g <= optimum.
Proof. unfold value, episode; rewrite E_bind; apply E_mono; auto using walk_at_most_optimal. Qed.

Lemma verdict_true eps f c : member f (live c) -> optimum <= Q2R (upper c) -> Q2R (lower c) <= value (chosen c) ->
  verdict_of eps c <> Refuted /\ (verdict_of eps c = Certified -> optimum - value (chosen c) <= Q2R eps).
Proof.
  intros Member%member_first Upper Lower; [|apply Bounded]. pose proof (value_at_most_optimum (chosen c)).
  unfold verdict_of; destruct (hd [] (live c)); [easy|]. destruct (Qleb_spec (lower c) (upper c)); [|lra].
  destruct (Qleb_spec (upper c - lower c) eps) as [Gap|_]; [|easy]. rewrite Q2R_minus in Gap; split; [easy|lra].
Qed.
End Verdict.

Definition truthful {told : setting} {hidden : world} f c :=
  member f (live c) /\ optimum <= Q2R (upper c) /\ Q2R (lower c) <= value (chosen c).
Theorem truth_guarded {told : setting} {hidden : world} zeta T F f :
  bounded -> high_enough T -> member f F -> near (Q2R zeta) f -> guarded zeta T 1 F (truthful f).
Proof.
  intros Bounded High Member Near.
  pose proof (pairs_supermartingale zeta T f Bounded Near) as Pairs. pose proof (upper_supermartingale zeta T f Bounded Near) as Upper.
  pose proof (lower_supermartingale zeta T Bounded) as Lower.
  pose proof (supermartingale_sum _ _ _ _ _ _ (supermartingale_sum _ _ _ _ _ _ Pairs Upper) Lower) as All.
  replace (1 / 3 + 1 / 3 + 1 / 3) with 1 in All by lra.
  apply (guarded_by zeta T _ _ (fun F U L g => member f F /\ optimum <= Q2R U /\ Q2R L <= value g)) with (2 := All); [lra| |].
  - intros g; rewrite Q2R_0. replace (Q2R 1) with 1 by (unfold Q2R; simpl; lra). auto using optimum_at_most_1, value_nonnegative.
  - intros c p seen Funded (Alive & Above & Below) Small. assert (Still : funded (check zeta T c p seen)) by easy.
    pose proof (reserve_kept _ _ _ _ Pairs _ Still); pose proof (reserve_kept _ _ _ _ Upper _ Still).
    pose proof (reserve_kept _ _ _ _ Lower _ Still); destruct Still.
    assert (member f (live (check zeta T c p seen))) by (apply survives; auto; lra).
    split; [easy|split; [apply (upper_stays_true zeta T f)|apply lower_stays_true]]; auto; lra.
Qed.

Theorem betting_sound_proved : betting_sound.
Proof.
  intros told hidden zeta eps delta T F f Bounded High Member Near choose n d first Proper Share.
  eapply whp_mono; [apply proper_adaptively; auto using proper_answer|apply (guarded_always zeta T 1 F (truthful f))|lra|]; auto using truth_guarded.
  intros all _; apply Forall_impl; intros c (Alive & Above & Below). do 3 (split; [easy|]). now apply (verdict_true Bounded eps f).
Qed.
