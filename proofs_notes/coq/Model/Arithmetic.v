(* The learner's rational arithmetic, read in the reals. *)
From Coq Require Export Qreals.
From Coq Require Import FMapPositive FunctionalExtensionality.
From Lsvee Require Export Probability.Concentration Statements.
Open Scope R_scope.

Lemma Q2R_red q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.
Lemma Q2R_0 : Q2R 0 = 0.
Proof. unfold Q2R; simpl; lra. Qed.
Lemma size_pos n : 0 < INR (Pos.to_nat n).
Proof. apply lt_0_INR, Pos2Nat.is_pos. Qed.
Lemma IZR_pos n : IZR (Zpos n) = INR (Pos.to_nat n).
Proof. now rewrite INR_IZR_INZ, positive_nat_Z. Qed.
Lemma Q2R_whole n : Q2R (Zpos n # 1) = INR (Pos.to_nat n).
Proof. unfold Q2R; cbn [Qnum Qden]; rewrite IZR_pos; lra. Qed.
Lemma Q2R_unit_fraction n : Q2R (1 # n) = / INR (Pos.to_nat n).
Proof. unfold Q2R; cbn [Qnum Qden]; rewrite (IZR_pos n); lra. Qed.
Lemma Q2R_add a b : Q2R (add a b) = Q2R a + Q2R b.
Proof.
  unfold add; destruct (Pos.eqb_spec (Qden a) (Qden b)) as [Same|_]; [|now rewrite Q2R_red, Q2R_plus].
  unfold Q2R; cbn [Qnum Qden]; rewrite plus_IZR, Same; ring.
Qed.
Lemma Qleb_spec a b : BoolSpec (Q2R a <= Q2R b) (Q2R b < Q2R a) (Qle_bool a b).
Proof.
  destruct (Qle_bool a b) eqn:Test; constructor; [now apply Qle_Rle, Qle_bool_iff|].
  apply Qlt_Rlt, Qnot_le_lt; rewrite <- Qle_bool_iff; congruence.
Qed.
Lemma Qleb_R a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. now destruct (Qleb_spec a b). Qed.
Lemma Q2R_abs q : Q2R (Qabs q) = Rabs (Q2R q).
Proof.
  apply Qabs_case; intros Sign%Qle_Rle; rewrite Q2R_0 in Sign; rewrite ?Q2R_opp; unfold Rabs; destruct Rcase_abs; lra.
Qed.
Lemma Q2R_min a b : Q2R (Qmin a b) = Rmin (Q2R a) (Q2R b).
Proof.
  unfold Rmin; destruct (Q.min_spec a b) as [[Order%Qlt_Rlt ->%Qeq_eqR]|[Order%Qle_Rle ->%Qeq_eqR]], Rle_dec; lra.
Qed.
Lemma Q2R_max a b : Q2R (Qmax a b) = Rmax (Q2R a) (Q2R b).
Proof.
  unfold Rmax; destruct (Q.max_spec a b) as [[Order%Qlt_Rlt ->%Qeq_eqR]|[Order%Qle_Rle ->%Qeq_eqR]], Rle_dec; lra.
Qed.
Global Hint Rewrite Q2R_plus Q2R_minus Q2R_mult Q2R_red Q2R_0 Q2R_add Q2R_abs Q2R_min Q2R_max : q2r.
Lemma Rabs_between x r : Rabs x <= r <-> - r <= x <= r.
Proof. unfold Rabs; destruct Rcase_abs; lra. Qed.

Lemma at_most_decides q : decides (at_most q) (Q2R q).
Proof. intros x; unfold at_most; destruct (Qleb_spec x q); split; try easy; lra. Qed.
Lemma decides_spec test bound q : decides test bound -> BoolSpec (Q2R q <= bound) (bound < Q2R q) (test q).
Proof.
  intros Decides; destruct (test q) eqn:Test; constructor; [now apply Decides|].
  apply Rnot_le_lt; rewrite <- (Decides q); congruence.
Qed.

Lemma tabulate_id F u : tabulate F u = u.
Proof.
  apply functional_extensionality; intros f; unfold tabulate.
  induction F as [|g F IH]; cbn [fold_right]; [now rewrite PositiveMap.gempty|].
  destruct (Nat.eq_dec f g) as [->|Differ]; [now rewrite PositiveMap.gss|rewrite PositiveMap.gso; [easy|lia]].
Qed.

Lemma least_spec u F : F <> [] ->
  (exists f, In f F /\ Q2R (least u F) = Q2R (u f)) /\ forall f, In f F -> Q2R (least u F) <= Q2R (u f).
Proof.
  intros Some; unfold least. assert (First : In (hd O F) F) by (destruct F; simpl; auto).
  generalize dependent (hd O F); intros first First. split.
  - generalize (incl_refl F); generalize F at 1 4; intros G; induction G as [|g G IH]; cbn [fold_right]; [eauto|].
    intros [? (f & ? & ?)%IH]%incl_cons_inv. rewrite Q2R_min; unfold Rmin; destruct Rle_dec; eauto.
  - clear; induction F as [|g F IH]; [easy|]; cbn [fold_right]; rewrite Q2R_min.
    intros f [<-|Later%IH]; [apply Rmin_l|eapply Rle_trans; [apply Rmin_r|easy]].
Qed.
Lemma greatest_spec u F : F <> [] ->
  (exists f, In f F /\ Q2R (greatest u F) = Q2R (u f)) /\ forall f, In f F -> Q2R (u f) <= Q2R (greatest u F).
Proof.
  intros Some; unfold greatest. assert (First : In (hd O F) F) by (destruct F; simpl; auto).
  generalize dependent (hd O F); intros first First. split.
  - generalize (incl_refl F); generalize F at 1 4; intros G; induction G as [|g G IH]; cbn [fold_right]; [eauto|].
    intros [? (f & ? & ?)%IH]%incl_cons_inv. rewrite Q2R_max; unfold Rmax; destruct Rle_dec; eauto.
  - clear; induction F as [|g F IH]; [easy|]; cbn [fold_right]; rewrite Q2R_max.
    intros f [<-|Later%IH]; [apply Rmax_l|eapply Rle_trans; [eassumption|apply Rmax_r]].
Qed.

(* The decisions of CONSENSUS and of TD-ELIM. *)
Lemma agree_iff test bound u F : decides test bound -> F <> [] ->
  test (greatest u F - least u F)%Q = true <-> forall f g, In f F -> In g F -> Q2R (u f) - Q2R (u g) <= bound.
Proof.
  intros Decides Some; rewrite (Decides _), Q2R_minus.
  destruct (least_spec u F Some) as [(lo & ? & Lo) Below], (greatest_spec u F Some) as [(hi & ? & Hi) Above].
  split; [intros ? f g ?%Above ?%Below; lra|rewrite Lo, Hi; auto].
Qed.
Lemma survive_iff test bound u F f : decides test bound ->
  In f (filter (fun f => test (u f - least u F)%Q) F) <-> In f F /\ forall g, In g F -> Q2R (u f) - Q2R (u g) <= bound.
Proof.
  intros Decides; rewrite filter_In, (Decides _), Q2R_minus.
  split; intros [Member Near]; (split; [easy|]); destruct (least_spec u F) as [(lo & ? & Lo) Below]; try (now intros ->).
  - intros g ?%Below; lra.
  - rewrite Lo; auto.
Qed.
Lemma filter_shorter {A} (keep : A -> bool) l : (length (filter keep l) <= length l)%nat.
Proof. induction l; simpl; [|destruct keep; simpl]; lia. Qed.

(* Working on counts loses nothing. *)
Lemma weighted_sum_cons {X} (u : X -> Q) x count rest :
  Q2R (weighted_sum u ((x, count) :: rest)) = INR (Pos.to_nat count) * Q2R (u x) + Q2R (weighted_sum u rest).
Proof. destruct rest; cbn [weighted_sum]; autorewrite with q2r; rewrite Q2R_whole; lra. Qed.
Lemma average_tally {X} same (u : X -> Q) n draws :
  Q2R (average u n (tally same draws)) = mean (fun x => Q2R (u x)) (Pos.to_nat n) draws.
Proof.
  unfold average, mean, Rdiv; rewrite Q2R_mult, Q2R_unit_fraction; f_equal.
  induction draws as [|x draws IH]; cbn [tally fold_right sum_over]; [apply Q2R_0|]. rewrite <- IH; clear IH.
  fold (tally same draws). induction (tally same draws) as [|[y count] rest IH]; cbn [count_one].
  - rewrite weighted_sum_cons; simpl; lra.
  - destruct (same x y) as [->|_]; rewrite !weighted_sum_cons, ?IH, ?Pos2Nat.inj_succ, ?S_INR; lra.
Qed.
Lemma mean_payoff n draws :
  Q2R (total_payoff draws * (1 # n)) = mean (fun e => Q2R (payoff e)) (Pos.to_nat n) draws.
Proof.
  unfold total_payoff, mean, Rdiv; rewrite Q2R_mult, Q2R_red, Q2R_unit_fraction; f_equal.
  induction draws; cbn [fold_right sum_over]; autorewrite with q2r; congruence.
Qed.

Lemma greedy_lt n f x : (0 < n)%nat -> (greedy n f x < n)%nat.
Proof. enough (greedy n f x <= n - 1)%nat by lia. induction n; simpl; [|destruct Qle_bool]; lia. Qed.
Lemma best_ge n q a : (a < n)%nat -> q a <= best n q.
Proof. induction 1; cbn [best]; [apply Rmax_r|eapply Rle_trans; [eassumption|apply Rmax_l]]. Qed.
Lemma greedy_best n f x q : (0 < n)%nat -> (forall a, (a < n)%nat -> Q2R (f x a) = q a) ->
  Q2R (f x (greedy n f x)) = best n q.
Proof.
  intros Pos Same. assert (First := Same O Pos); clear Pos.
  induction n as [|a IH]; cbn [greedy best]; [easy|]. rewrite <- IH, <- Same by auto.
  unfold Rmax; destruct Rle_dec, (Qleb_spec (f x a) (f x (greedy a f x))); lra.
Qed.
