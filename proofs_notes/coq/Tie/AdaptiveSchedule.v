(* Numbers that pass [adaptive_checks] meet the hypotheses of the adaptive schedule's theorem. *)
From Lsvee Require Export Tie.TightSchedule.

Lemma ln_below x : 0 <= x -> ln x <= x.
Proof.
  intros [Pos|<-]; [|unfold ln; destruct Rlt_dec; [exfalso|]; lra]. pose proof (exp_ineq1_le (ln x)) as Line. rewrite exp_ln in Line; lra.
Qed.

Section AdaptiveSchedule.
Context {told : setting}.
Variables (w : step_numbers) (share : Q) (n : positive).
Hypothesis Share : 0 < Q2R share.
Let events := 2 * INR N / Q2R share.
Let size := INR (Pos.to_nat n).

Lemma events_spec d : Q2R d = Q2R share -> Q2R (2 * whole N / d) = events.
Proof. intros Same; to_reals; rewrite Same; unfold events; field; lra. Qed.
Lemma unlisted_room : 0 <= events /\ ln events <= events /\ 1 <= size.
Proof.
  assert (0 <= events) by (pose proof (pos_INR N); apply Rinv_0_lt_compat in Share; unfold events; nra).
  split; [easy|split; [now apply ln_below|apply (le_INR 1), Pos2Nat.is_pos]].
Qed.

Lemma listed_radius_sound : forallb radius_fits (listed_radii w) = true -> sqrt (ln events / (2 * size)) <= Q2R (listed_radius w share n).
Proof.
  intros All. destruct unlisted_room as (? & ? & ?). set (phi := Q2R _).
  enough (0 <= phi /\ ln events <= 2 * size * phi * phi) as [Sign Large].
  { rewrite <- (sqrt_square phi Sign), <- (Rmult_1_l (ln _)). apply sqrt_le_1_alt, size_from_log; lra. }
  unfold phi, listed_radius. destruct find as [[[d m] r]|] eqn:Found.
  - apply find_some in Found as [Fits%(proj1 (forallb_forall _ _) All) Same].
    destruct (Pos.eqb_spec m n) as [->|]; [apply Qeq_bool_eq, Qeq_eqR in Same|easy].
    apply Bool.andb_true_iff in Fits as [Sign%Qleb_R Large%ln_at_most_sound].
    rewrite (events_spec d Same), !Q2R_mult, (Q2R_whole n), Q2R_fraction in Large. rewrite Q2R_0 in Sign. unfold size; lra.
  - rewrite Q2R_plus, events_spec, Q2R_fraction by easy. assert (events <= (1 + events) * (1 + events)) by nra. nra.
Qed.
Lemma listed_margin_sound phi : forallb margin_fits (listed_margins w) = true ->
  ln events <= (Q2R (listed_margin w share n phi) - 2 * Q2R phi ^ 2) * size.
Proof.
  intros All. destruct unlisted_room as (? & ? & ?). unfold listed_margin. destruct find as [[[[d m] r] q]|] eqn:Found.
  - apply find_some in Found as [Large%(proj1 (forallb_forall _ _) All)%ln_at_most_sound Same].
    destruct (Pos.eqb_spec m n) as [->|]; [|easy]. apply Bool.andb_true_iff in Same as [Same%Qeq_bool_eq%Qeq_eqR <-%Qeq_bool_eq%Qeq_eqR].
    rewrite (events_spec d Same), Q2R_mult, Q2R_minus, !Q2R_mult, (Q2R_whole n), Q2R_fraction in Large. unfold size; lra.
  - rewrite Q2R_plus, events_spec, !Q2R_mult, Q2R_fraction by easy. nra.
Qed.
End AdaptiveSchedule.

Theorem adaptive_checks_sound_proved : adaptive_checks_sound.
Proof.
  intros told eps delta v w. rewrite unmet_nil; unfold adaptive_checks; rewrite Forall_app, !Forall_cons_iff; cbn [snd].
  intros ((Radii & Margins & Budget%Z.leb_le%IZR_le & _) & Fallback%all_under%tight_sound).
  split; [|split; [|split]]; cbn [adaptive_of radius step_margin fallback certificate_budget].
  - intros; now apply listed_radius_sound.
  - intros share n phi Share. eexists; split; [exact (listed_margin_sound w share n Share phi Margins)|]. pose proof (size_pos n).
    replace (2 * _ + _) with (Q2R (listed_margin w share n phi)) by (field; lra). apply at_most_decides.
  - now replace (Q2R delta / 2) with (Q2R (delta / 2)) by (to_reals; lra).
  - now rewrite <- episode_count_spec, <- IZR_pos.
Qed.
