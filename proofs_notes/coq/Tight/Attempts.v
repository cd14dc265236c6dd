(* Step 7 of tight.md: Chernoff's bound on the number of failed tests, one test at a time. *)
From Lsvee Require Import Probability.Concentration.

Lemma exp_below_parabola x : 0 <= x -> exp (- x) <= 1 - x + x * x / 2.
Proof.
  intros positive. pose proof (exp_bernstein (- x) 0 ltac:(lra)) as bound.
  replace (2 * (1 - 0 / 3)) with 2 in bound by field. lra.
Qed.

(* If each attempt succeeds with probability p, this bounds the chance that fewer than `needed` of
   `attempts` succeed. Any λ ≥ 0 will do. *)
Definition shortfall (p lambda attempts needed : R) :=
  exp (lambda * (needed - 1) - attempts * p * (1 - exp (- lambda))).

Lemma shortfall_no_attempts p lambda needed : 0 <= lambda -> 1 <= needed -> 1 <= shortfall p lambda 0 needed.
Proof. intros. rewrite <- exp_0 at 1. apply exp_mono. nra. Qed.

Lemma shortfall_mono p lambda attempts u v : 0 <= lambda -> u <= v ->
  shortfall p lambda attempts u <= shortfall p lambda attempts v.
Proof. intros. apply exp_mono. nra. Qed.

Lemma shortfall_step p q lambda attempts needed : 0 <= lambda -> p <= q ->
  q * shortfall p lambda attempts (needed - 1) + (1 - q) * shortfall p lambda attempts needed
  <= shortfall p lambda (attempts + 1) needed.
Proof.
  intros. set (now := shortfall p lambda attempts needed). assert (0 < now) by apply exp_pos.
  assert (exp (- lambda) <= 1) by (rewrite <- exp_0; apply exp_mono; lra).
  replace (shortfall p lambda attempts (needed - 1)) with (now * exp (- lambda))
    by (unfold now, shortfall; rewrite <- exp_plus; f_equal; ring).
  replace (shortfall p lambda (attempts + 1) needed) with (now * exp (- p * (1 - exp (- lambda))))
    by (unfold now, shortfall; rewrite <- exp_plus; f_equal; ring).
  pose proof (exp_ineq1_le (- p * (1 - exp (- lambda)))).
  assert (q * exp (- lambda) + (1 - q) <= exp (- p * (1 - exp (- lambda)))) by nra. nra.
Qed.

Lemma shortfall_small p attempts needed L : 1 <= needed -> 0 < L ->
  needed - 1 + L + sqrt (L * (L + 2 * (needed - 1))) <= attempts * p ->
  exists lambda, 0 <= lambda /\ shortfall p lambda attempts needed <= exp (- L).
Proof.
  intros some_needed L_positive. unfold shortfall. set (s := needed - 1). set (mu := attempts * p).
  assert (0 <= s) by (unfold s; lra). pose proof (sqrt_pos (L * (L + 2 * s))).
  pose proof (sqrt_sqrt (L * (L + 2 * s)) ltac:(nra)). set (root := sqrt _) in *. intros enough.
  set (lambda := (mu - s) / mu). assert (tilt : lambda * mu = mu - s) by (unfold lambda; field; lra).
  assert (0 <= lambda) by nra. exists lambda. split; auto. apply exp_mono.
  assert (2 * L * mu <= (mu - s) * (mu - s)) by nra.
  assert (2 * L <= lambda * lambda * mu) by (apply Rmult_le_reg_r with mu; [|rewrite <- tilt in *]; lra).
  pose proof (exp_below_parabola lambda ltac:(auto)). replace s with (mu - lambda * mu) by lra. nra.
Qed.
