(* Chernoff's method, and the inequalities of Hoeffding and Bernstein, for n independent draws. *)
From Lsvee Require Export Probability.Markov Probability.Exponential.

Section IID.
Context {X : Type} (d : distribution X) (O : proper d).
Lemma mgf_iid f t k n : E d (fun x => exp (t * f x)) <= exp k ->
  E (iid d n) (fun l => exp (t * sum_over f l)) <= exp (INR n * k).
Proof.
  intros H; induction n as [|n IH]; cbn [iid].
  - rewrite E_ret; apply exp_mono; simpl; lra.
  - rewrite E_bind, S_INR, Rmult_plus_distr_r, Rmult_1_l, exp_plus.
    apply Rle_trans with (E d (fun x => exp (INR n * k) * exp (t * f x))).
    + apply E_mono; auto; intros x _. rewrite E_bind.
      rewrite (E_ext _ _ (fun l => exp (t * f x) * exp (t * sum_over f l))), E_mult.
      * pose proof (exp_pos (t * f x)); nra.
      * intros; rewrite E_ret, <- exp_plus; f_equal; simpl; ring.
    + rewrite E_mult. pose proof (exp_pos (INR n * k)); nra.
Qed.
Lemma chernoff f t k n s : (0 < n)%nat -> E d (fun x => exp (t * f x)) <= exp k ->
  Pr (iid d n) (fun l => s <= t * mean f n l) <= exp (INR n * (k - s)).
Proof.
  intros N%lt_0_INR H. eapply Rle_trans; [|eapply Rle_trans;
    [apply (markov (iid d n) (fun l => exp (t * sum_over f l)) (exp (INR n * s)) (proper_iid d O n) (exp_pos _))|]].
  - apply Pr_mono; [auto|]; intros l _ L; apply exp_mono.
    replace (t * sum_over f l) with (INR n * (t * mean f n l)) by (unfold mean; field; lra). nra.
  - left; apply exp_pos.
  - replace (INR n * (k - s)) with (INR n * k + - (INR n * s)) by ring. rewrite exp_plus, exp_Ropp.
    apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat, exp_pos|now apply mgf_iid].
Qed.

Lemma hoeffding_lemma f t : (forall x, possible d x -> 0 <= f x <= 1) ->
  E d (fun x => exp (t * f x)) <= exp (t * E d f + t * t / 8).
Proof.
  intros B. eapply Rle_trans; [|apply hoeffding_bernoulli].
  - rewrite <- E_affine by auto. apply E_mono; auto using exp_chord.
  - split; [apply E_ge|apply E_le]; auto; apply B.
Qed.
Lemma hoeffding_signed f n e : (0 < n)%nat -> (forall x, possible d x -> 0 <= f x <= 1) ->
  Pr (iid d n) (fun l => e * e <= e * (mean f n l - E d f)) <= exp (-2 * INR n * (e * e)).
Proof.
  intros N B. eapply Rle_trans; [|eapply Rle_trans;
    [apply (chernoff f (4 * e) _ n (4 * e * (E d f + e)) N (hoeffding_lemma f _ B))|apply exp_mono; lra]].
  apply Pr_mono; [auto|]; intros; lra.
Qed.
Theorem hoeffding f n e : (0 < n)%nat -> 0 <= e -> (forall x, possible d x -> 0 <= f x <= 1) ->
  Pr (iid d n) (fun l => e <= Rabs (mean f n l - E d f)) <= 2 * exp (-2 * INR n * (e * e)).
Proof.
  intros N P B. pose proof (hoeffding_signed f n e N B) as U; pose proof (hoeffding_signed f n (- e) N B) as L.
  replace (exp (-2 * INR n * (- e * - e))) with (exp (-2 * INR n * (e * e))) in L by (f_equal; ring).
  eapply Rle_trans; [|rewrite double; exact (Rplus_le_compat _ _ _ _ U L)].
  eapply Rle_trans; [|apply Pr_or; auto]. apply Pr_mono; [auto|].
  intros l _; unfold Rabs; destruct Rcase_abs; [right|left]; nra.
Qed.

Theorem bernstein f n c v e : (0 < n)%nat -> 0 < e -> 0 <= c -> 0 < v ->
  (forall x, possible d x -> f x - E d f <= c) -> E d (fun x => (f x - E d f) * (f x - E d f)) <= v ->
  Pr (iid d n) (fun l => E d f + e <= mean f n l) <= exp (- INR n * (e * e) / (2 * (v + c * e / 3))).
Proof.
  intros N P C V B Var. set (m := E d f) in *. assert (CE : 0 <= c * e) by nra.
  set (t := e / (v + c * e / 3)). assert (T : 0 < t) by (apply Rdiv_lt_0_compat; lra).
  assert (Tv : t * (v + c * e / 3) = e) by (unfold t; field; lra).
  assert (Tc : t * c < 3) by (apply Rmult_lt_reg_r with e; nra).
  set (q := t * t / (2 * (1 - t * c / 3))). assert (Q : 0 < q) by (apply Rdiv_lt_0_compat; nra).
  assert (M : E d (fun x => exp (t * f x)) <= exp (t * m + q * v)).
  { apply Rle_trans with (E d (fun x => exp (t * m) * (1 - t * m + t * f x + q * ((f x - m) * (f x - m))))).
    - apply E_mono; auto; intros x Sx. specialize (B x Sx).
      replace (t * f x) with (t * m + t * (f x - m)) at 1 by ring. rewrite exp_plus.
      apply Rmult_le_compat_l; [left; apply exp_pos|].
      eapply Rle_trans; [apply (exp_bernstein _ (t * c)); nra|right; unfold q; field; lra].
    - rewrite E_mult, E_plus, E_affine, E_mult, exp_plus by auto. fold m.
      apply Rmult_le_compat_l; [left; apply exp_pos|]. pose proof (exp_ineq1_le (q * v)); nra. }
  eapply Rle_trans; [|eapply Rle_trans; [apply (chernoff f t _ n (t * (m + e)) N M)|]].
  - apply Pr_mono; [auto|]; intros; nra.
  - right; f_equal; unfold q, t; field; lra.
Qed.

End IID.

(* The first m of n draws all miss an event of probability q with probability at most exp(-mq). *)
Lemma some_draw_hits {X} (d : distribution X) P m : proper d -> forall n, (m <= n)%nat ->
  whp (iid d n) (exp (- (INR m * Pr d P))) (fun l => Exists P (firstn m l)).
Proof.
  intros O; induction m as [|m IH]; intros n L.
  - eapply Rle_trans; [apply Pr_le1; auto|]. rewrite <- exp_0; apply exp_mono; simpl; lra.
  - destruct n as [|n]; [lia|]. specialize (IH n ltac:(lia)). set (z := exp (- (INR m * Pr d P))) in *.
    unfold whp; cbn [iid]; rewrite Pr_bind. apply Rle_trans with (E d (fun x => z + - z * indicator (P x))).
    + apply E_mono; auto; intros x _; rewrite Pr_bind. destruct (indicator_cases (P x)) as [[Px ->]|[Px ->]].
      * apply E_le; auto; intros l _; unfold Pr; rewrite E_ret; cbn [firstn]. indicators; [exfalso; auto|lra].
      * eapply Rle_trans; [|eapply Rle_trans; [exact IH|lra]]. apply E_mono; auto; intros l _.
        unfold Pr; rewrite E_ret; cbn [firstn]. indicators; try lra; exfalso; auto.
    + rewrite E_affine by auto. fold (Pr d P). rewrite S_INR.
      replace (- ((INR m + 1) * Pr d P)) with (- (INR m * Pr d P) + - Pr d P) by ring. rewrite exp_plus; fold z.
      pose proof (exp_ineq1_le (- Pr d P)). assert (0 < z) by apply exp_pos. nra.
Qed.
