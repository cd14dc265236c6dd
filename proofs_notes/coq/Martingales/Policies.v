(* An account for each of any number of policies. The k-th has the share 1/(3k(k + 1)), and those after it have
   1/(3(k + 1)) in all. [mu g] is the value of the policy g. *)
From Lsvee Require Export Martingales.Accounts.

Lemma lower_share_real d k : let n := IZR (Zpos k) in
  1 <= n /\ Q2R (lower_share d k) = Q2R d / 3 * (/ n - / IZR (Zpos (k + 1))) /\ 0 < / IZR (Zpos (k + 1)) < / n.
Proof.
  intros n. assert (1 <= n) by (apply IZR_le; lia). unfold lower_share; rewrite Q2R_mult; unfold Q2R at 2; cbn [Qnum Qden].
  rewrite !Pos2Z.inj_mul, Pos2Z.inj_add, !mult_IZR, plus_IZR; fold n.
  repeat split; [easy|field; lra|apply Rinv_0_lt_compat; lra|apply Rinv_lt_contravar; nra].
Qed.

Section Holdings.
Context (mu : list nat -> R) (Sign : forall g, 0 <= mu g) (T : Q -> Z).
Fixpoint holdings (d : Q) (k : positive) (accounts : list (list nat * account)) : R :=
  match accounts with
  | [] => Q2R d / 3 * / IZR (Zpos k)
  | (g, a) :: rest => Q2R (lower_share d k) * worth (mu g) a + holdings d (k + 1) rest
  end.

Context (d : Q) (Share : 0 < Q2R d).
Lemma lower_share_positive k : 0 < Q2R (lower_share d k).
Proof. destruct (lower_share_real d k) as (? & -> & ?); nra. Qed.
Lemma holdings_positive accounts : forall k, 0 < holdings d k accounts.
Proof.
  induction accounts as [|[g a] rest IH]; intros k; cbn [holdings]; [destruct (lower_share_real d k) as (? & _ & ?); nra|].
  specialize (IH (k + 1)%positive); pose proof (lower_share_positive k); pose proof (worth_positive (mu g) a); nra.
Qed.
Lemma deposit_fair {A} (law : distribution A) g (u : A -> account -> account) accounts : proper law ->
  (forall a, E law (fun seen => worth (mu g) (u seen a)) <= worth (mu g) a) ->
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
  forall k, holdings d k accounts < 1 -> Q2R (return_at_least T d g k accounts) <= mu g.
Proof.
  intros High; pose proof (Sign g).
  induction accounts as [|[g' a] rest IH]; intros k; cbn [holdings return_at_least]; [now rewrite Q2R_0|]; intros Small.
  pose proof (holdings_positive rest (k + 1)); pose proof (lower_share_positive k); pose proof (worth_positive (mu g') a).
  destruct (same_factors g g') as [<-|_]; [apply account_bound; auto; lra|apply IH; nra].
Qed.
End Holdings.
