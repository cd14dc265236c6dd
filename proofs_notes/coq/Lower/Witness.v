(* The lower bounds can be beaten with more samples: try every path in turn. *)
From Lsvee Require Export Lower.Reduction Lower.Agents.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section TryEach.
Context {A : Type} (answer : nat -> A) (gap : R) (n : positive).

(* Play each of the first m policies n times, and stop at one whose mean is half the gap above 1/2. *)
Fixpoint try_each (m : nat) : program A :=
  match m with
  | O => Stop []
  | S f => Rollout [] f n O (fun total _ =>
      if Rle_dec (1 / 2 + gap / 2) (Q2R (total * (1 # n))) then Return (answer f) else try_each f)
  end.

Context {told : setting} {hidden : world} (Gap : 0 < gap) (i : nat).
Context (Range : forall f e, possible (episode f H start) e -> 0 <= Q2R (payoff e) <= 1).
Let miss := exp (- (size n * gap ^ 2 / 2)).

Lemma try_each_proper m : forall used, proper (run (try_each m) used).
Proof. induction m; intros; cbn [try_each run]; auto. apply proper_bind; auto; intros; destruct Rle_dec; cbn [run]; auto. Qed.
Lemma test_decides f : value f H start = bandit gap i f -> whp (iid (episode f H start) (Pos.to_nat n)) miss
  (fun draws => 1 / 2 + gap / 2 <= Q2R (total_payoff draws * (1 # n)) <-> f = i).
Proof.
  intros Value. set (e := if f =? i then - gap / 2 else gap / 2).
  replace miss with (exp (-2 * size n * (e * e))) by (unfold miss, e; f_equal; destruct Nat.eqb; field).
  eapply Rle_trans; [|apply (hoeffding_signed (episode f H start)) with (f := fun e => Q2R (payoff e)); eauto using Pos2Nat.is_pos].
  apply Pr_mono; auto; intros draws _. rewrite mean_payoff; fold (value f H start); rewrite Value; unfold e, bandit.
  destruct (Nat.eqb_spec f i), (Rle_dec (1 / 2 + gap / 2) (mean (fun e => Q2R (payoff e)) (Pos.to_nat n) draws)); tauto || (intros _; nra).
Qed.
Lemma try_each_finds m : (i < m)%nat -> (forall f, (f < m)%nat -> value f H start = bandit gap i f) ->
  forall used T, used + INR m * size n <= T ->
  whp (run (try_each m) used) (INR m * miss) (fun outcome => fst outcome = Some (answer i) /\ snd outcome <= T).
Proof.
  induction m as [|f IH]; [lia|]; intros Among Values used T; rewrite S_INR; intros Budget; cbn [try_each run].
  assert (Rest : 0 <= INR f * miss) by (apply Rmult_le_pos; [apply pos_INR|left; apply exp_pos]).
  replace (_ * miss) with (miss + INR f * miss) by ring.
  eapply whp_bind; [auto|intros; destruct Rle_dec; [apply proper_ret|apply try_each_proper]|easy|apply test_decides; auto|].
  cbv beta; intros draws _ Right. destruct Rle_dec as [->%Right|Low].
  - unfold whp, Pr; cbn [run]; rewrite E_ret; cbn [fst snd]. pose proof (pos_INR i); pose proof (size_pos n).
    assert (used + size n <= T) by nra. indicators; tauto || lra.
  - rewrite Right in Low. apply IH; auto; lia || lra.
Qed.
End TryEach.

Theorem enough_samples_succeed_proved : enough_samples_succeed.
Proof.
  intros levels arms gap delta n told Levels Two [Gap Half] Delta Enough. assert (Actions : (0 < K)%nat) by lia.
  set (learner A (answer : nat -> A) := agent_of Actions (try_each answer gap n N)).
  assert (Finds : forall A answer i hidden (P : A -> R -> Prop), (i < N)%nat -> needle gap (digits H i) hidden ->
    (forall episodes, episodes <= INR N * size n -> P (answer i) episodes) -> 1 - delta <= chance (learner A answer) P).
  { intros A answer i hidden P Arm Needle Holds. apply chance_of_program.
    eapply whp_mono; [apply try_each_proper|apply try_each_finds with (i := i) (T := INR N * size n); auto| |].
    - intros f e Bounds%(needle_payoff _ _ Needle f H []). destruct Nat.ltb; lra.
    - intros; now apply value_is_arm.
    - lra.
    - apply ln_budget; [apply lt_0_INR; lia|easy|]. apply (Rmult_le_compat_r (gap ^ 2)) in Enough; [|nra].
      replace (_ / gap ^ 2 * _) with (2 * ln (INR N / delta)) in Enough by (field; lra). lra.
    - intros outcome _ [-> ?]; eauto. }
  assert (Best : forall i hidden, (i < N)%nat -> needle gap (digits H i) hidden -> Vstar H start - value i H start = 0).
  { intros i hidden Arm Needle. rewrite (needle_optimum _ _ Needle), (value_is_arm levels arms Actions gap i i) by auto.
    unfold bandit; rewrite Nat.eqb_refl; lra. }
  repeat split.
  - exists (simulate (fun f => f) (learner nat (fun f => f)) None); intros i Arm.
    destruct (needle_exists gap _ ltac:(lra) (digits_full Actions i)) as [hidden Needle]. rewrite error_success by lra.
    enough (1 - delta <= success (bandit gap i) i (simulate (fun f => f) (learner nat (fun f => f)) None) (INR N * size n)) by lra.
    eapply Rle_trans; [apply (Finds nat (fun f => f) i hidden (fun f episodes => f = i /\ episodes <= INR N * size n)); auto|].
    apply simulate_succeeds; auto; lra.
  - exists (learner nat (fun f => f)); intros p hidden Needle. destruct (path_numbered Actions p (proj1 Needle)) as (i & Arm & ->).
    apply (Finds _ _ i); auto; split; [|easy]. right; now apply Best.
  - exists (learner _ reactive); intros p hidden Needle. destruct (path_numbered Actions p (proj1 Needle)) as (i & Arm & ->).
    apply (Finds _ _ i); auto; split; [|easy]. unfold shortfall; rewrite <- value_is_worth; now apply Best.
Qed.
