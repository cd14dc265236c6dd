(* Pinsker's inequality, and what Theorem 2 needs to average over the arms. *)
From Lsvee Require Export Probability.Concentration Probability.Exponential.

Section OneLaw.
Context {X : Type} (d : distribution X) (Proper : proper d).

(* A second law has the density L against d. Then the mean of - ln L is the divergence of d from it.
   The proof bounds ln y by y - 1 at y = L exp (t 1[P] - s), and ends with Hoeffding's lemma for a coin.
   claims: thm2.pinsker *)
Lemma pinsker L (P : X -> Prop) : (forall x, 0 < L x) -> E d L = 1 ->
  2 * (E d (fun x => L x * indicator (P x)) - Pr d P) ^ 2 <= E d (fun x => - ln (L x)).
Proof.
  intros Pos Total. set (q := E d (fun x => L x * indicator (P x))); set (p := Pr d P).
  assert (Range : 0 <= q <= 1).
  { split; [apply E_ge|rewrite <- Total; apply E_mono]; auto; intros x _; specialize (Pos x); indicators; lra. }
  set (t := 4 * (p - q)); set (s := t * q + t * t / 8).
  assert (Tangent : E d (fun x => 1 - s + t * indicator (P x) - - ln (L x)) <=
                    E d (fun x => exp (- s) * (L x + (exp t - 1) * (L x * indicator (P x))))).
  { apply E_mono; auto; intros x _. pose proof (exp_ineq1_le (- s + t * indicator (P x) + ln (L x))) as Below.
    rewrite !exp_plus, exp_ln in Below by auto. revert Below; indicators; rewrite ?Rmult_1_r, ?Rmult_0_r, ?exp_0; lra. }
  rewrite E_minus, E_affine, E_mult, E_plus, E_mult in Tangent by auto.
  change (E d (fun x => L x)) with (E d L) in Tangent; rewrite Total in Tangent. fold q (Pr d P) p in Tangent.
  pose proof (hoeffding_bernoulli q t Range) as Coin; fold s in Coin.
  apply (Rmult_le_compat_l (exp (- s))) in Coin; [|left; apply exp_pos].
  pose proof (exp_inv s). replace (2 * (q - p) ^ 2) with (t * p - s) by (unfold s, t; field). lra.
Qed.

(* Jensen's inequality for the root. *)
Lemma E_sqrt u : (forall x, 0 <= u x) -> E d (fun x => sqrt (u x)) <= sqrt (E d u).
Proof.
  intros Pos; set (m := E d (fun x => sqrt (u x))).
  rewrite <- (sqrt_square m) by (apply E_ge; auto using sqrt_pos). apply sqrt_le_1_alt.
  replace (m * m) with (E d (fun x => - (m * m) + 2 * m * sqrt (u x))) by (rewrite E_affine by auto; fold m; ring).
  apply E_mono; auto; intros x _. pose proof (sqrt_sqrt _ (Pos x)); pose proof (pow2_ge_0 (m - sqrt (u x))); lra.
Qed.

Lemma Pr_complement P : Pr d (fun x => ~ P x) = 1 - Pr d P.
Proof.
  rewrite <- (proj2 Proper); unfold Pr; rewrite <- E_minus. apply E_ext; intros; indicators; tauto || lra.
Qed.
End OneLaw.

Lemma E_swap {X Y} (d : distribution X) (e : distribution Y) u :
  E d (fun x => E e (u x)) = E e (fun y => E d (fun x => u x y)).
Proof.
  induction d as [|[w x] d IH]; cbn [E]; [|now rewrite E_plus, E_mult, IH].
  induction e as [|[w y] e IH]; cbn [E]; [|rewrite <- IH]; lra.
Qed.

Lemma some_at_most_mean n u : (0 < n)%nat -> exists i, (i < n)%nat /\ u i <= E (uniform n) u.
Proof.
  intros Pos. enough (exists i, (i < n)%nat /\ forall j, (j < n)%nat -> u i <= u j) as (i & ? & Least).
  { exists i; split; [easy|apply E_ge; auto using possible_uniform]. }
  induction Pos as [|n _ (i & ? & Least)].
  - exists O; split; [lia|]. intros j ?; replace j with O by lia; lra.
  - destruct (Rle_dec (u i) (u n)); [exists i|exists n]; (split; [lia|]); intros j ?;
      (destruct (Nat.eq_dec j n) as [->|]; [|specialize (Least j ltac:(lia))]); lra.
Qed.

Lemma uniform_hits n a : (0 < n)%nat -> E (uniform n) (fun i => indicator (a = i)) <= / INR n.
Proof.
  intros Pos; pose proof (lt_0_INR _ Pos). apply Rmult_le_reg_l with (INR n); [easy|]. rewrite E_uniform, Rinv_r by (auto; lra).
  enough (forall from, sum_over (fun i => indicator (a = i)) (seq from n) <= indicator (from <= a)%nat) as Bound.
  { specialize (Bound O); revert Bound; indicators; lra. }
  clear; induction n as [|n IH]; intros from; cbn [seq sum_over]; [|generalize (IH (S from))]; indicators; lra || lia.
Qed.
