(* Ville's inequality, for adaptive sampling to any finite depth. A history lists the draws, newest first. *)
From Lsvee Require Export Probability.Markov Probability.Exponential.
Section Tree.
Context {X : Type} (step : list X -> distribution X) (step_proper : forall h, proper (step h)).

Fixpoint history (n : nat) (h : list X) : distribution (list X) :=
  match n with O => ret h | S n => bind (step h) (fun x => history n (x :: h)) end.
Fixpoint ever (P : list X -> Prop) (h : list X) : Prop :=
  P h \/ match h with [] => False | _ :: h' => ever P h' end.
Fixpoint possible_history (h : list X) : Prop :=
  match h with [] => True | x :: h' => possible (step h') x /\ possible_history h' end.

Lemma ever_iff P h : ever P h <-> exists later past, h = later ++ past /\ P past.
Proof.
  split.
  - induction h as [|x h IH]; intros [H|H]; [now exists [], []|easy|now exists [], (x :: h)|].
    destruct (IH H) as (l & p & -> & ?). now exists (x :: l), p.
  - intros (l & p & -> & ?). induction l; [destruct p|]; simpl; auto.
Qed.
Lemma ever_mono (P Q : list X -> Prop) h : (forall h, P h -> Q h) -> ever P h -> ever Q h.
Proof. induction h; simpl; intuition. Qed.
Lemma proper_history n : forall h, proper (history n h).
Proof. induction n; intros; simpl; auto using proper_ret, proper_bind. Qed.

Theorem ville (W : list X -> R) c n : 0 < c ->
  (forall h, possible_history h -> 0 <= W h) ->
  (forall h, possible_history h -> E (step h) (fun x => W (x :: h)) <= W h) ->
  Pr (history n []) (ever (fun h => c <= W h)) <= W [] / c.
Proof.
  intros C N S. set (P := fun h => c <= W h).
  enough (G : forall h, possible_history h -> (ever P h -> P h) -> c * Pr (history n h) (ever P) <= W h).
  { apply Rmult_le_reg_l with c; auto. replace (c * (W [] / c)) with (W []) by (field; lra).
    apply G; simpl; tauto. }
  induction n as [|n IH]; intros h Rh F.
  - unfold Pr; cbn [history]; rewrite E_ret. specialize (N h Rh). destruct (indicator_cases (ever P h)) as [[H%F ->]|[_ ->]]; unfold P in *; lra.
  - destruct (classic (P h)) as [H|H].
    + pose proof (Pr_le1 _ (ever P) (proper_history (Datatypes.S n) h)). unfold P in H; nra.
    + cbn [history]; rewrite Pr_bind, <- E_mult. eapply Rle_trans; [|apply S, Rh].
      apply E_mono; auto; intros x Sx. apply IH; simpl; tauto.
Qed.

Fixpoint running_sum (g : list X -> X -> R) (h : list X) : R :=
  match h with [] => 0 | x :: h' => running_sum g h' + g h' x end.

Theorem ville_exp g L n : (forall h, possible_history h -> E (step h) (fun x => exp (g h x)) <= 1) ->
  Pr (history n []) (ever (fun h => L <= running_sum g h)) <= exp (- L).
Proof.
  intros H. replace (exp (- L)) with (exp (running_sum g []) / exp L) by (simpl; rewrite exp_0, exp_Ropp; lra).
  eapply Rle_trans; [|apply (ville (fun h => exp (running_sum g h)) (exp L) n)].
  - apply Pr_mono; [apply proper_history|]. intros h _; apply ever_mono; intros; now apply exp_mono.
  - apply exp_pos.
  - left; apply exp_pos.
  - intros h Rh; simpl. rewrite (E_ext _ _ _ (fun x => exp_plus _ (g h x))), E_mult.
    specialize (H h Rh); pose proof (exp_pos (running_sum g h)); nra.
Qed.

(* The bet is predictable by its type: it sees the history and not the draw. *)
Theorem betting (lam : list X -> R) (D : list X -> X -> R) alpha n : 0 < alpha ->
  (forall h x, possible_history h -> possible (step h) x -> -1/2 <= lam h * D h x) ->
  (forall h, possible_history h -> lam h * E (step h) (D h) <= 0) ->
  Pr (history n []) (ever (fun h => ln (/ alpha) <= running_sum (fun h x => let y := lam h * D h x in y - y * y) h))
    <= alpha.
Proof.
  intros A B M. eapply Rle_trans; [apply ville_exp|rewrite ln_Rinv, Ropp_involutive, exp_ln; lra].
  intros h Rh. apply Rle_trans with (E (step h) (fun x => 1 + lam h * D h x)).
  - apply E_mono; auto; intros; apply exp_bet; auto.
  - rewrite E_affine by auto. specialize (M h Rh); lra.
Qed.
Corollary betting_fair lam D alpha n : 0 < alpha ->
  (forall h x, possible (step h) x -> -1/2 <= lam h * D h x) -> (forall h, E (step h) (D h) = 0) ->
  Pr (history n []) (ever (fun h => ln (/ alpha) <= running_sum (fun h x => let y := lam h * D h x in y - y * y) h))
    <= alpha.
Proof. intros A B M; apply betting; auto. intros; rewrite M; lra. Qed.
End Tree.
