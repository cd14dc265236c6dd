(* The facts about exp and ln behind the concentration inequalities, from the mean value theorem. *)
From Coq Require Import Reals Lra Psatz.
Open Scope R_scope.
Local Notation D := derivable_pt_lim.

Lemma D_eq f x a b : D f x a -> a = b -> D f x b.
Proof. now intros ? <-. Qed.
Lemma D_exp f x a : D f x a -> D (fun x => exp (f x)) x (exp (f x) * a).
Proof. intros; apply (derivable_pt_lim_comp f exp); auto using derivable_pt_lim_exp. Qed.
Lemma D_ln f x a : D f x a -> 0 < f x -> D (fun x => ln (f x)) x (/ f x * a).
Proof. intros; apply (derivable_pt_lim_comp f ln); auto using derivable_pt_lim_ln. Qed.
Ltac der := lazymatch goal with
  | |- D (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- D (fun x => x) _ _ => apply derivable_pt_lim_id
  | |- D exp _ _ => apply derivable_pt_lim_exp
  | |- D (Rplus ?c) ?x ?l => change (D (fun y => c + y) x l); eapply (derivable_pt_lim_plus (fun _ => c) (fun y => y)); der
  | |- D (fun x => @?f x + @?g x) _ _ => eapply (derivable_pt_lim_plus f g); der
  | |- D (fun x => @?f x - @?g x) _ _ => eapply (derivable_pt_lim_minus f g); der
  | |- D (fun x => @?f x * @?g x) _ _ => eapply (derivable_pt_lim_mult f g); der
  | |- D (fun x => @?f x / @?g x) _ _ => eapply (derivable_pt_lim_div f g); [der|der|]
  | |- D (fun x => exp (@?f x)) _ _ => eapply (D_exp f); der
  | |- D (fun x => ln (@?f x)) _ _ => eapply (D_ln f); [der|]
  end.
Ltac derive := intros; eapply D_eq; [der|]; cbv beta; unfold Rsqr.

Lemma mean_value_from_0 f f' y : (forall x, D f x (f' x)) ->
  exists c, f y - f 0 = f' c * y /\ (0 <= c <= y \/ y <= c <= 0).
Proof.
  intros H; destruct (Rtotal_order y 0) as [L|[->|L]].
  - destruct (MVT_cor2 f f' y 0 L) as (c & ? & ?); auto. exists c; lra.
  - exists 0; lra.
  - destruct (MVT_cor2 f f' 0 y L) as (c & ? & ?); auto. exists c; lra.
Qed.
Lemma convex_flat_at_0 f f' f'' y : (forall x, D f x (f' x)) -> (forall x, D f' x (f'' x)) ->
  (forall x, 0 <= f'' x) -> f 0 = 0 -> f' 0 = 0 -> 0 <= f y.
Proof.
  intros H1 H2 P Z Z'. destruct (mean_value_from_0 f f' y H1) as (c & A & B), (mean_value_from_0 f' f'' c H2) as (e & C & _).
  specialize (P e). assert (0 <= c * y) by (destruct B; nra).
  replace (f' c) with (f'' e * c) in A by lra. nra.
Qed.
Lemma exp_mono x y : x <= y -> exp x <= exp y.
Proof. intros [?| ->]; [left; now apply exp_increasing|lra]. Qed.
Lemma exp_inv x : exp x * exp (- x) = 1.
Proof. rewrite <- exp_plus, Rplus_opp_r; apply exp_0. Qed.

Lemma exp_chord t x : 0 <= x <= 1 -> exp (t * x) <= 1 + (exp t - 1) * x.
Proof.
  intros H. assert (T : forall u, exp (t * x) * (1 + (u - t * x)) <= exp u).
  { intros u. replace u with (t * x + (u - t * x)) at 2 by ring. rewrite exp_plus.
    apply Rmult_le_compat_l; [left; apply exp_pos|apply exp_ineq1_le]. }
  pose proof (T 0) as A; pose proof (T t) as B; rewrite exp_0 in A.
  apply (Rmult_le_compat_l (1 - x)) in A; [|lra]. apply (Rmult_le_compat_l x) in B; lra.
Qed.
Theorem hoeffding_bernoulli p t : 0 <= p <= 1 -> 1 + (exp t - 1) * p <= exp (t * p + t * t / 8).
Proof.
  intros H. assert (P : forall t, 0 < 1 + (exp t - 1) * p).
  { intros u; pose proof (exp_pos u). destruct (Rle_dec (exp u) 1); nra. }
  rewrite <- (exp_ln _ (P t)); apply exp_mono.
  enough (0 <= t * p + t * t / 8 - ln (1 + (exp t - 1) * p)) by lra.
  apply (convex_flat_at_0 (fun t => t * p + t * t / 8 - ln (1 + (exp t - 1) * p))
    (fun t => p + t / 4 - exp t * p / (1 + (exp t - 1) * p))
    (fun t => Rsqr (exp t * p / (1 + (exp t - 1) * p) - 1 / 2))).
  1,2: intros x; specialize (P x); derive; try lra; field; lra.
  - intros; apply Rle_0_sqr.
  - rewrite exp_0. replace (1 + (1 - 1) * p) with 1 by ring. rewrite ln_1; lra.
  - rewrite exp_0; field.
Qed.

Theorem exp_bernstein y b : y <= b < 3 -> exp y <= 1 + y + y * y / (2 * (1 - b / 3)).
Proof.
  intros H. assert (A : 0 <= 6 + 4 * y + y * y - exp y * (6 - 2 * y)).
  { apply (convex_flat_at_0 (fun y => 6 + 4 * y + y * y - exp y * (6 - 2 * y))
      (fun y => 4 + 2 * y - exp y * (4 - 2 * y)) (fun y => 2 - exp y * (2 - 2 * y))).
    1,2: derive; ring. 2,3: rewrite exp_0; ring.
    intros x; pose proof (exp_inv x); pose proof (exp_pos x); pose proof (exp_ineq1_le (- x)); nra. }
  pose proof (exp_ineq1_le y).
  apply Rmult_le_reg_r with (6 - 2 * b); [lra|].
  replace ((1 + y + _) * _) with ((1 + y) * (6 - 2 * b) + 3 * y * y) by (field; lra). nra.
Qed.

Lemma ln_mono x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros P [L| ->]; [left; now apply ln_increasing|lra]. Qed.
(* How a sample size with a logarithm in it pays for a union bound. *)
Lemma ln_budget a delta z : 0 < a -> 0 < delta -> ln (a / delta) <= z -> a * exp (- z) <= delta.
Proof.
  intros A Dl L. replace delta with (a * exp (- ln (a / delta))) by (rewrite exp_Ropp, exp_ln; [field|apply Rdiv_lt_0_compat]; lra).
  apply Rmult_le_compat_l, exp_mono; lra.
Qed.
