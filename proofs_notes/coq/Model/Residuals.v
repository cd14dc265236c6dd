(* What a small Bellman residual at one state implies: Lemmas 4 and 5, for any bound w on its root mean square. *)
From Lsvee Require Export Model.Values.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma E_le_root {X} (d : distribution X) u c : proper d -> 0 < c -> E d (fun x => u x * u x) <= c * c -> E d u <= c.
Proof.
  intros Proper Pos Square. apply Rmult_le_reg_l with (2 * c); [lra|].
  apply Rle_trans with (c * c + 1 * E d (fun x => u x * u x)); [|lra].
  rewrite <- E_affine, <- E_mult by auto. apply E_mono; auto; intros x _.
  pose proof (Rle_0_sqr (u x - c)); unfold Rsqr in *; lra.
Qed.
Lemma sum_over_two {X} (u : X -> R) l a b : (forall x, 0 <= u x) -> In a l -> In b l -> a <> b -> u a + u b <= sum_over u l.
Proof.
  intros Pos; induction l as [|x l IH]; [easy|]; simpl. pose proof (Pos x).
  intros [->|A] [->|B] Differ; [easy|apply (sum_over_In u l b Pos) in B|apply (sum_over_In u l a Pos) in A|specialize (IH A B Differ)]; lra.
Qed.

Section Residuals.
Context {told : setting} {hidden : world} {assumed : assumptions}.
Variables (eta : nat) (s : state) (F : survivors) (children : action -> estimates) (phi tau1 : R).
Hypotheses (Reach : reachable (S eta) s) (Star : In f_star F).
Hypothesis condition1 : forall a, (a < K)%nat -> accurate (children a) F eta (next s a) phi.
Hypothesis condition2 : forall a, (a < K)%nat -> spread_at_most F eta (next s a) tau1.

Definition residual f x a := Q2R (class f x a) - Q2R (children a f) - E (reward s x a) Q2R.
Definition mean_square f := E (emit s) (fun x => E (uniform K) (fun a => residual f x a * residual f x a)).

Lemma mean_square_pos f : 0 <= mean_square f.
Proof. do 2 (apply E_ge; auto; intros ? _). apply Rle_0_sqr. Qed.
Lemma star_is_Q x a : possible (emit s) x -> (a < K)%nat ->
  Q2R (class f_star x a) = E (reward s x a) Q2R + predicted f_star eta (next s a).
Proof. intros; rewrite predicted_star by auto; now apply realizable. Qed.
Lemma residual_star x a : possible (emit s) x -> (a < K)%nat -> - phi <= residual f_star x a <= phi.
Proof. intros Seen Lt; unfold residual; rewrite star_is_Q by auto. destruct (condition1 a Lt _ Star); lra. Qed.
Lemma mean_square_star : mean_square f_star <= phi * phi.
Proof.
  apply E_le; auto; intros x Seen. apply E_le; auto; intros a Lt%possible_uniform.
  pose proof (residual_star x a Seen Lt); nra.
Qed.
Lemma K_mean_square f :
  INR K * mean_square f = E (emit s) (fun x => sum_over (fun a => residual f x a * residual f x a) (seq 0 K)).
Proof. unfold mean_square; rewrite <- E_mult; apply E_ext; intros; now apply E_uniform, K_positive. Qed.

(* A uniform action is a policy's action with probability 1/K. *)
Lemma residual_along f g w sign : 0 < w -> mean_square f <= w * w -> sign * sign = 1 ->
  sign * E (emit s) (fun x => residual f x (policy g x)) <= sqrt (INR K) * w.
Proof.
  intros Pos Small Sign. destruct sqrt_K as [? Root]. rewrite <- E_mult; apply E_le_root; auto; [nra|].
  apply Rle_trans with (INR K * mean_square f); [|pose proof K_ge_1; rewrite <- Root at 1; nra].
  rewrite K_mean_square; apply E_mono; auto; intros x _.
  eapply Rle_trans; [|apply (sum_over_In _ _ (policy g x)); [intros; apply Rle_0_sqr|]].
  - cbv beta; generalize (residual f x (policy g x)); intros d. replace (sign * d * (sign * d)) with (sign * sign * (d * d)) by ring. rewrite Sign; lra.
  - apply in_seq; pose proof (policy_lt g x); lia.
Qed.

(* With w^2 = 7 phi^2 + 120 L/n this is the paper's Lemma 4.
   claims: lemma4 *)
Lemma lemma4 f g w : In f F -> In g F -> 0 < w -> mean_square f <= w * w -> mean_square g <= w * w ->
  predicted f (S eta) s - predicted g (S eta) s <= 2 * sqrt (INR K) * w + 2 * phi + tau1.
Proof.
  intros I J Pos Small_f Small_g.
  pose proof (residual_along f f w 1 Pos Small_f ltac:(lra)); pose proof (residual_along g f w (-1) Pos Small_g ltac:(lra)).
  enough (predicted f (S eta) s - predicted g (S eta) s - (E (emit s) (fun x => residual f x (policy f x))
    - E (emit s) (fun x => residual g x (policy f x))) <= 2 * phi + tau1) by lra.
  cbn [predicted]; rewrite <- !E_minus; apply E_le; auto; intros x _; unfold residual. pose proof (policy_lt f x) as Lt.
  pose proof (condition1 _ Lt f I); pose proof (condition1 _ Lt g J); pose proof (condition2 _ Lt f g I J).
  pose proof (policy_best g x _ Lt); unfold prediction in *; lra.
Qed.

(* With the same w this is the paper's Lemma 5, and its first case is the erratum same-action.
   claims: lemma5 *)
Lemma lemma5 f w : In f F -> 0 < w -> mean_square f <= w * w ->
  Vstar (S eta) s - E (emit s) (fun x => Q2R (class f_star x (policy f x))) <= sqrt (2 * INR K) * w + 2 * phi + 2 * tau1.
Proof.
  intros I Pos Small. pose proof K_ge_1.
  assert (Gap : E (emit s) (fun x => residual f x (policy f x) - residual f x (policy f_star x)) <= sqrt (2 * INR K) * w).
  { assert (0 < sqrt (2 * INR K)) by (apply sqrt_lt_R0; lra). apply E_le_root; auto; [nra|].
    replace (_ * w * _) with (sqrt (2 * INR K) * sqrt (2 * INR K) * (w * w)) by ring. rewrite sqrt_sqrt by lra.
    apply Rle_trans with (2 * (INR K * mean_square f)); [|nra]. rewrite K_mean_square, <- E_mult. apply E_mono; auto; intros x _.
    set (square := fun a => residual f x a * residual f x a). assert (Squares : forall a, 0 <= square a) by (intros; apply Rle_0_sqr).
    assert (Listed : forall g, In (policy g x) (seq 0 K)) by (intros g; apply in_seq; pose proof (policy_lt g x); lia).
    destruct (Nat.eq_dec (policy f x) (policy f_star x)) as [->|Differ].
    - destruct (sum_over_In square (seq 0 K) O Squares); lra.
    - pose proof (sum_over_two square _ _ _ Squares (Listed f) (Listed f_star) Differ) as Two. unfold square in Two at 1 2.
      pose proof (Rle_0_sqr (residual f x (policy f x) + residual f x (policy f_star x))); unfold Rsqr in *; lra. }
  match goal with _ : ?gap <= sqrt _ * w |- ?risk <= _ => enough (risk - gap <= 2 * phi + 2 * tau1) by lra end.
  rewrite <- predicted_star by auto; cbn [predicted]; rewrite <- !E_minus. apply E_le; auto; intros x Seen.
  pose proof (policy_lt f x) as Lt; pose proof (policy_lt f_star x) as Lt'. pose proof (policy_best f x _ Lt').
  pose proof (condition1 _ Lt f I); pose proof (condition1 _ Lt' f I).
  pose proof (condition2 _ Lt f _ I Star); pose proof (condition2 _ Lt' _ f Star I).
  unfold residual, prediction in *; rewrite !star_is_Q by auto; lra.
Qed.
End Residuals.
