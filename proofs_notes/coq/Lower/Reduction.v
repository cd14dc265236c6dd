(* An episode of Appendix A.1 is at most one pull of a bandit with K^H arms. Propositions 1 and 2 follow. *)
From Lsvee Require Export Lower.Paths.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section Reduction.
Context {told : setting} (Actions : (0 < K)%nat) {A : Type} (name : A -> nat).

(* A bandit algorithm runs the agent, and keeps the path [so_far]. It makes up all that does not depend on the
   problem, and pulls an arm at the H-th action. *)
Fixpoint simulate (learner : agent A) (so_far : option path) : bandit_algorithm :=
  match learner, so_far with
  | Answer result, _ => Name (name result)
  | Draw d Proper go_on, _ => Toss d Proper (fun z => simulate (go_on z) so_far)
  | Reset go_on, _ => simulate (go_on 0%N) (Some [])
  | Step a go_on, Some q =>
      let after r := simulate (go_on r (N.of_nat (length (q ++ [a])))) (Some (q ++ [a])) in
      if S (length q) =? H then Pull (arm (q ++ [a])) (fun paid => after (if paid then 1 else 0)%Q) else after 0%Q
  | Quit, _ | Step _ _, None => Name O
  end.
(* An episode is counted when it starts, and its pull may be still to come. *)
Definition owed (so_far : option path) : R := match so_far with Some q => if length q <? H then 1 else 0 | None => 0 end.

Lemma simulate_succeeds {hidden : world} gap i (P : A -> R -> Prop) T learner :
  0 <= gap <= 1 / 2 -> (i < K ^ H)%nat -> needle gap (digits H i) hidden ->
  (forall result episodes, P result episodes -> name result = i /\ episodes <= T) ->
  chance learner P <= success (bandit gap i) i (simulate learner None) T.
Proof.
  intros Gap Arm Needle Named.
  enough (General : forall so_far used left, T - used + owed so_far <= left ->
    Pr (interact learner (option_map (fun q => (state_at q, N.of_nat (length q))) so_far) used)
       (fun outcome => exists result, fst outcome = Some result /\ P result (snd outcome)) <=
    success (bandit gap i) i (simulate learner so_far) left) by (apply (General None); simpl; lra).
  assert (Owed : forall so_far, 0 <= owed so_far <= 1) by (intros [q|]; cbn [owed]; [destruct (length q <? H)|]; lra).
  unfold Pr; induction learner as [result| |d ? go_on IH|go_on IH|a go_on IH]; intros so_far used left Budget;
    pose proof (Owed so_far); [| | | |destruct so_far as [q|]]; cbn [interact simulate option_map].
  2,6: rewrite E_ret, success_name; cbn [fst]; indicators; try lra; now firstorder.
  - rewrite E_ret, success_name; cbn [fst snd].
    destruct (indicator_cases (exists r, Some result = Some r /\ P r used)) as [[(r & [= <-] & ?%Named) ->]|[_ ->]];
      indicators; intuition lra.
  - rewrite E_bind, success_toss; apply E_mono; auto.
  - change start with (state_at []). rewrite E_bind, (needle_emit _ _ Needle), E_ret.
    apply (IH _ (Some [])). pose proof (Owed (Some [])); lra.
  - rewrite E_bind, state_after, (needle_emit _ _ Needle), (needle_reward _ _ Needle).
    assert (Later : forall r left, T - used + (if S (length q) <? H then 1 else 0) <= left -> _)
      by (intros r later ?; apply (IH r (N.of_nat (length (q ++ [a]))) (Some (q ++ [a])) used later); unfold owed; now rewrite length_step).
    cbn [owed option_map] in Budget, Later.
    destruct (Nat.eqb_spec (S (length q)) H), (Nat.ltb_spec (length q) H), (Nat.ltb_spec (S (length q)) H); try lia.
    2,3: rewrite E_ret, E_bind, E_ret; apply Later; lra.
    rewrite E_coin, !E_bind, !E_ret, success_pull, regressor_is_arm by (rewrite ?length_step; auto).
    pose proof (bandit_range gap i (arm (q ++ [a])) Gap).
    apply Rplus_le_compat; (apply Rmult_le_compat_l; [|apply Later]); lra.
Qed.
End Reduction.

(* No agent finds the path, however its answer is read as one. *)
Lemma hard_needle {told : setting} {A} (pi : A -> history_policy) gap (learner : agent A) :
  (0 < H)%nat -> (2 <= K)%nat -> 0 < gap -> gap ^ 2 <= 1 / 8 ->
  exists p hidden, needle gap p hidden /\ forall P : A -> R -> Prop,
    (forall result episodes, P result episodes -> shortfall (pi result) < gap /\ episodes <= INR K ^ H / (72 * gap ^ 2)) ->
    chance learner P <= 2 / 3.
Proof.
  intros Levels Two Gap Small. assert (Actions : (0 < K)%nat) by lia. assert (Range : 0 <= gap <= 1 / 2) by nra.
  set (name result := arm (route (pi result) H [] [])).
  destruct (hard_bandit (K ^ H) gap (simulate name learner None)) as (i & Arm & Hard); auto; [apply Nat.pow_gt_1; lia|].
  destruct (needle_exists gap _ Range (digits_full Actions i)) as [hidden Needle].
  exists (digits H i), hidden; split; [easy|]; intros P Found. eapply Rle_trans; [|exact Hard].
  apply simulate_succeeds; auto; intros result episodes [Near Few]%Found. rewrite pow_INR; split; [|easy].
  apply arm_digits; auto. destruct (needle_shortfall gap _ Needle Levels Gap (pi result)) as [[]|[]]; [easy|lra].
Qed.

Theorem needle_lower_bound_proved : needle_lower_bound.
Proof.
  intros told eps learner Levels Two Gap. assert (Small : eps ^ 2 <= 1 / 8) by (apply under_root; lra).
  destruct (hard_needle (fun pi => pi) eps learner) as (p & hidden & ? & ?); try easy. exists p, hidden; auto.
Qed.

Theorem proposition1_proved : proposition1.
Proof.
  intros levels arms eps told Levels Two Gap. assert (Small : eps ^ 2 <= 1 / 32) by (apply under_root; lra).
  assert (Actions : (0 < K)%nat) by lia. split.
  - intros p hidden Needle. destruct (path_numbered Actions p (proj1 Needle)) as (i & Arm & ->).
    assert (Values : forall f, (f < N)%nat -> value f H start = bandit (2 * eps) i f) by (intros; now apply value_is_arm).
    exists i; repeat split; auto. unfold optimal. rewrite Values, (needle_optimum _ _ Needle) by (auto; lra).
    unfold bandit; rewrite Nat.eqb_refl; lra.
  - intros learner. destruct (hard_needle reactive (2 * eps) learner) as (p & hidden & Needle & Hard); try (easy || lra).
    exists p, hidden; split; [easy|]. apply Hard; unfold optimal, shortfall; intros f episodes; rewrite <- value_is_worth.
    replace (72 * (2 * eps) ^ 2) with (288 * eps ^ 2) by ring; lra.
Qed.

Theorem proposition2_proved : proposition2.
Proof.
  intros told eps Levels Two Gap. assert (Small : eps ^ 2 <= 1 / 32) by (apply under_root; lra). split.
  - intros p hidden rho x a Needle [Short _]. replace (H - length rho)%nat with (S (H - length rho - 1)) by lia.
    symmetry; apply needle_Qstar; auto; lia || lra.
  - intros learner. destruct (hard_needle (fun pi => pi) (2 * eps) learner) as (p & hidden & Needle & Hard); try (easy || lra).
    exists p, hidden; split; [easy|]. apply Hard; intros pi episodes.
    replace (72 * (2 * eps) ^ 2) with (288 * eps ^ 2) by ring; lra.
Qed.
