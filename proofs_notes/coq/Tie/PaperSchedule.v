(* Numbers that pass [paper_checks] meet the hypotheses of Theorem 1. *)
From Lsvee Require Export Tie.Logarithm.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Ltac in_reals e := repeat first [rewrite Q2R_quotient in e | rewrite Q2R_of_nat in e | progress autorewrite with q2r in e];
  rewrite ?Q2R_fraction in e.
Lemma ln_transfer x y x' y' : ln x <= y -> x = x' -> y = y' -> ln x' <= y'.
Proof. now intros ? <- <-. Qed.
Lemma size_from_log c x d n : 0 < c -> 0 < d -> x <= n * d / c -> c * x / d <= n.
Proof.
  intros C D Le. replace n with (c * (n * d / c) / d) by (field; lra).
  apply Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat|apply Rmult_le_compat_l; lra].
Qed.

Section PaperSchedule.
Context {told : setting}.
Hypotheses (H_pos : 0 < INR H) (K_pos : 0 < INR K) (M_pos : 0 < INR M).

Lemma paper_search_sound eps delta v : 0 < Q2R eps -> 0 < Q2R delta ->
  Forall (fun check => snd check = true) (paper_search_checks eps delta v) ->
  paper_search (Q2R eps) (Q2R delta) (search_of v).
Proof.
  intros Eps Delta. unfold paper_search_checks. set (step := Qred (eps / _)); set (phi2 := Qred (step * step / _)).
  set (L := ((margin_value v - _) * _)%Q). pose proof (sqrt_lt_R0 _ K_pos); pose proof (size_pos (train_episodes v)).
  assert (Step : Q2R step = sqrt (INR K) * paper_phi (Q2R eps)).
  { pose proof (eq_refl (Q2R step)) as Same; unfold step in Same at 2; in_reals Same. rewrite Same; unfold paper_phi; field; lra. }
  assert (Phi2 : Q2R phi2 = paper_phi (Q2R eps) ^ 2).
  { pose proof (eq_refl (Q2R phi2)) as Same; unfold phi2 in Same at 2; clearbody step; in_reals Same.
    rewrite Same, Step. rewrite <- (sqrt_sqrt (INR K)) at 3 by lra. field; lra. }
  assert (Square : 0 < paper_phi (Q2R eps) ^ 2) by (apply pow_lt, Rdiv_lt_0_compat; auto; repeat apply Rmult_lt_0_compat; lra).
  clearbody phi2; clearbody step.
  assert (Margin : Q2R (margin_value v) = 2 * paper_phi (Q2R eps) ^ 2 + 22 * Q2R L / INR (Pos.to_nat (train_episodes v))).
  { pose proof (eq_refl (Q2R L)) as Same; unfold L in Same at 2; in_reals Same. rewrite Same, Phi2, (IZR_pos (train_episodes v)); field; lra. }
  clearbody L. rewrite !Forall_cons_iff; cbn [snd]; rewrite !Bool.andb_true_iff, forallb_forall.
  intros (Test%ln_at_most_sound & Train%ln_at_most_sound & [[Log%ln_at_most_sound Pos%Q_positive] Small%Qleb_R] & Limits & _).
  in_reals Test; in_reals Train; in_reals Log; in_reals Small. rewrite Phi2, ?(IZR_pos (test_episodes v)), ?(IZR_pos (train_episodes v)) in *.
  split; [|split; [split|]]; cbn [search_of n_test n_train margin eps_test].
  1,2: apply size_from_log; [lra|easy|].
  - apply (ln_transfer _ _ _ _ Test); field; lra.
  - apply (ln_transfer _ _ _ _ Train); field; lra.
  - exists (Q2R L); rewrite <- Margin. split; [apply (ln_transfer _ _ _ _ Log); field; lra|].
    split; [easy|split; [apply size_from_log; lra|apply at_most_decides]].
  - intros eta Range. assert (Limit := Limits eta ltac:(apply in_seq; lia)). apply Qeq_bool_eq, Qeq_eqR in Limit; in_reals Limit.
    replace (_ * paper_phi _) with (Q2R (nth (eta - 1) (eps_tests v) 0%Q)) by (rewrite Limit, Step; field). apply at_most_decides.
Qed.
End PaperSchedule.

Theorem paper_checks_sound_proved : paper_checks_sound.
Proof.
  intros told eps delta v. rewrite unmet_nil; unfold paper_checks; rewrite !Forall_app, !Forall_cons_iff; cbn [snd].
  rewrite !Bool.andb_true_iff, !Nat.ltb_lt, Nat.eqb_eq, Z.leb_le.
  intros ((([[[Eps%Q_positive Delta%Q_positive] H_pos%lt_0_INR] K_pos%lt_0_INR] & M_pos%lt_0_INR) & Demand%Qeq_bool_eq%Qeq_eqR &
    Tests%ln_at_most_sound & [[Paths%ln_at_most_sound Some] Few] & Iterations & Repeats & _) & First%all_under & Later%all_under).
  in_reals Demand; in_reals Tests; in_reals Paths. rewrite (IZR_pos (policy_episodes v)) in Tests. pose proof (lt_0_INR _ Some).
  assert (Search : forall share x w, Forall (fun check => snd check = true) (paper_search_checks eps share w) ->
    x = Q2R share -> 0 < x -> paper_search (Q2R eps) x (search_of w)) by (intros ? ? ? ? -> ?; now apply paper_search_sound).
  split; [|split; [|split; [|split; [|split; [|split; [|easy]]]]]]; cbn [schedule_of at_root on_demand n1 n2 eps_demand].
  - apply (Search _ _ _ First); [rewrite Q2R_quotient, Q2R_fraction|]; lra.
  - replace (Q2R eps / 2) with (Q2R (demand_value v)) by lra. apply at_most_decides.
  - apply size_from_log; [lra|nra|]. apply (ln_transfer _ _ _ _ Tests); field; lra.
  - apply size_from_log; [lra|easy|]. apply (ln_transfer _ _ _ _ Paths); field; lra.
  - lia.
  - apply (Search _ _ _ Later); [|apply Rdiv_lt_0_compat; [|repeat apply Rmult_lt_0_compat]; lra].
    rewrite !Q2R_quotient, !Q2R_mult, !Q2R_of_nat, !Q2R_fraction; field; lra.
Qed.
