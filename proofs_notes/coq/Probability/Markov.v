(* Markov's inequality, the union bound, and the rules for "with high probability". *)
From Lsvee Require Export Probability.Expectation.

Lemma Pr_bind {A B} (d : distribution A) (k : A -> distribution B) P : Pr (bind d k) P = E d (fun a => Pr (k a) P).
Proof. apply E_bind. Qed.
Lemma Pr_le1 {A} (d : distribution A) P : proper d -> Pr d P <= 1.
Proof. intros; apply E_le; auto; intros; indicators; lra. Qed.
Lemma Pr_mono {A} (d : distribution A) (P Q : A -> Prop) :
  proper d -> (forall a, possible d a -> P a -> Q a) -> Pr d P <= Pr d Q.
Proof. intros O H; apply E_mono; auto; intros a S; specialize (H a S); indicators; try lra; tauto. Qed.
Theorem markov {A} (d : distribution A) f c : proper d -> 0 < c -> (forall a, possible d a -> 0 <= f a) ->
  Pr d (fun a => c <= f a) <= E d f / c.
Proof.
  intros O C H. apply Rmult_le_reg_l with c; auto.
  replace (c * (E d f / c)) with (E d f) by (field; lra). unfold Pr; rewrite <- E_mult.
  apply E_mono; auto; intros a S; specialize (H a S); indicators; lra.
Qed.
Lemma Pr_or {A} (d : distribution A) P Q : proper d -> Pr d (fun a => P a \/ Q a) <= Pr d P + Pr d Q.
Proof. intros; unfold Pr; rewrite <- E_plus; apply E_mono; auto; intros; indicators; try lra; tauto. Qed.
Theorem union_bound {A I} (d : distribution A) (l : list I) (P : I -> A -> Prop) b : proper d ->
  (forall i, In i l -> Pr d (P i) <= b) ->
  Pr d (fun a => exists i, In i l /\ P i a) <= INR (length l) * b.
Proof.
  intros O; induction l as [|i l IH]; intros H.
  - apply E_le; auto; intros; indicators; simpl; try lra. firstorder.
  - cbn [length]; rewrite S_INR.
    pose proof (Pr_or d (P i) (fun a => exists i, In i l /\ P i a) O) as U.
    specialize (IH (fun j J => H j (or_intror J))); specialize (H i (or_introl eq_refl)).
    eapply Rle_trans; [|eapply Rle_trans; [exact U|lra]].
    apply Pr_mono; auto; intros a _ (j & [<-|?] & ?); eauto.
Qed.

(* The chances of a first failure add up: the paper's equation 13. *)
Theorem whp_bind {A B} (d : distribution A) (k : A -> distribution B) P Q e1 e2 :
  proper d -> (forall a, proper (k a)) -> 0 <= e2 ->
  whp d e1 P -> (forall a, possible d a -> P a -> whp (k a) e2 Q) -> whp (bind d k) (e1 + e2) Q.
Proof.
  unfold whp; intros O K Z H1 H2; rewrite Pr_bind.
  apply Rle_trans with (E d (fun a => e2 + 1 * indicator (~ P a))).
  - apply E_mono; auto; intros a S. pose proof (Pr_le1 (k a) (fun b => ~ Q b) (K a)).
    indicators; [lra|]. assert (Pa : P a) by now apply NNPP. specialize (H2 a S Pa); lra.
  - rewrite E_affine by auto. unfold Pr in H1; lra.
Qed.
Lemma whp_mono {A} (d : distribution A) e e' (P Q : A -> Prop) :
  proper d -> whp d e P -> e <= e' -> (forall a, possible d a -> P a -> Q a) -> whp d e' Q.
Proof. unfold whp; intros O W L I. apply Rle_trans with (Pr d (fun a => ~ P a)); [apply Pr_mono; auto|lra]. Qed.
Lemma whp_and {A} (d : distribution A) e e' P Q : proper d -> whp d e P -> whp d e' Q -> whp d (e + e') (fun a => P a /\ Q a).
Proof.
  unfold whp; intros O W V. pose proof (Pr_or d (fun a => ~ P a) (fun a => ~ Q a) O) as U.
  eapply Rle_trans; [|eapply Rle_trans; [exact U|lra]]. apply Pr_mono; auto; intros; tauto.
Qed.
Lemma whp_all {A I} (d : distribution A) (l : list I) P b : proper d -> (forall i, In i l -> whp d b (P i)) ->
  whp d (INR (length l) * b) (fun a => forall i, In i l -> P i a).
Proof.
  intros O W. eapply Rle_trans; [|apply (union_bound d l (fun i a => ~ P i a) b O W)].
  apply Pr_mono; auto; intros a _ H; apply NNPP; intros G; apply H; intros i J; apply NNPP; eauto.
Qed.
Lemma E_le_whp {A} (d : distribution A) e P u B : proper d -> whp d e P -> 0 <= B -> (forall a, u a <= 1) ->
  (forall a, possible d a -> P a -> u a <= B) -> E d u <= B + e.
Proof.
  unfold whp, Pr; intros O W Z U G. apply Rle_trans with (E d (fun a => B + 1 * indicator (~ P a))).
  - apply E_mono; auto; intros a S; specialize (U a). indicators; [lra|]. enough (u a <= B) by lra. apply G, NNPP; auto.
  - rewrite E_affine by auto; lra.
Qed.
