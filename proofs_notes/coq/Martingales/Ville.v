(* Ville's inequality for adaptive sampling, whatever the moves, the outcomes and the state.

   A capital is a nonnegative supermartingale: typically a sum of wealths, each times its share of delta, plus the
   shares not yet used. If a claim can only turn false once the capital is 1, the first capital bounds its chance. *)
From Lsvee Require Export Probability.Markov Probability.Exponential.

(* 1 if the claim is false, and otherwise the capital, cut off at 1. *)
Definition risk (holds : Prop) (capital : R) := 1 - indicator holds * (1 - Rmin 1 capital).
Ltac risks := unfold risk, Rmin; indicators; repeat destruct Rle_dec; try lra; try tauto.

Lemma risk_le_1 holds capital : risk holds capital <= 1.
Proof. risks. Qed.
Lemma risk_le_capital (holds : Prop) capital : (capital < 1 -> holds) -> risk holds capital <= capital.
Proof. intros Small; destruct (Rlt_dec capital 1) as [?%Small|?]; risks. Qed.
Lemma risk_covers holds capital : 0 <= capital -> indicator (~ holds) <= risk holds capital.
Proof. intros; risks. Qed.

Section Ville.
Context {C Move Outcome : Type} (answer : Move -> distribution Outcome) (update : C -> Move -> Outcome -> C).
Hypothesis Answers : forall m, proper (answer m).

Lemma proper_adaptively choose n : (forall past, proper (choose past)) ->
  forall past c, proper (adaptively answer update choose n past c).
Proof. intros Proper; induction n; intros; cbn [adaptively]; auto 6. Qed.

(* Among the states that are [valid], the capital guards the claim [holds]. *)
Record guards (valid holds : C -> Prop) (capital : C -> R) : Prop := {
  stays_valid : forall c m seen, valid c -> valid (update c m seen);
  never_negative : forall c, valid c -> 0 <= capital c;
  fair_move : forall c m, valid c -> E (answer m) (fun seen => capital (update c m seen)) <= capital c;
  true_while_poor : forall c m seen, valid c -> possible (answer m) seen -> holds c ->
    capital (update c m seen) < 1 -> holds (update c m seen) }.

(* The risk is a supermartingale too. By induction it bounds the chance of a false claim at the end of any loop. *)
Theorem risk_falls valid holds capital c m : guards valid holds capital -> valid c ->
  E (answer m) (fun seen => risk (holds (update c m seen)) (capital (update c m seen))) <= risk (holds c) (capital c).
Proof.
  intros [_ _ Fair Poor] Valid. specialize (Fair c m Valid). set (after := E _ (fun seen => risk _ _)).
  assert (after <= 1) by (apply E_le; auto using risk_le_1).
  assert (Bound : holds c -> after <= E (answer m) (fun seen => capital (update c m seen)))
    by (intros; apply E_mono; auto using risk_le_capital).
  clearbody after; destruct (classic (holds c)) as [Held|?]; [specialize (Bound Held)|]; risks.
Qed.

Theorem ville valid holds capital choose n : guards valid holds capital -> (forall past, proper (choose past)) ->
  forall past c, valid c -> holds c -> whp (adaptively answer update choose n past c) (capital c) (Forall holds).
Proof.
  intros Guards Proper. pose proof (fun n => proper_adaptively choose n Proper) as Runs.
  enough (From : forall past c, valid c ->
    Pr (adaptively answer update choose n past c) (fun later => ~ Forall holds (c :: later)) <= risk (holds c) (capital c)).
  { intros past c Valid Holds. eapply Rle_trans; [|eapply Rle_trans; [now apply (From past c)|now apply risk_le_capital]].
    apply Pr_mono; auto; intros later _ Fails ?%Forall_inv_tail; auto. }
  induction n as [|n IH]; intros past c Valid; cbn [adaptively].
  { unfold Pr; rewrite E_ret. eapply Rle_trans; [|now apply risk_covers, Guards]. indicators; try lra; exfalso; auto. }
  destruct (classic (holds c)) as [Holds|Fails]; [|eapply Rle_trans; [apply Pr_le1; auto 6|risks]].
  rewrite Pr_bind; apply E_le; auto; intros m _. eapply Rle_trans; [|now apply (risk_falls valid holds capital c m)].
  rewrite Pr_bind; apply E_mono; auto; intros seen _. eapply Rle_trans; [|now apply (IH ((m, seen) :: past)), Guards].
  rewrite Pr_bind; apply E_mono; auto; intros later _. unfold Pr; rewrite E_ret; indicators; try lra; exfalso; auto.
Qed.

(* The usual form, with a union bound. Each test has a log wealth that starts at 0 and is bet fairly. Then with
   probability at least 1 - alpha for each test, none ever reaches ln (1/alpha). The state may hold more than a checker
   knows, such as the whole history, so a test may be one that only the proof can compute. *)
Theorem test_martingales {I} (tests : list I) (wealth : I -> C -> R) alpha choose n past first :
  0 < alpha < 1 -> (forall past, proper (choose past)) -> (forall i, In i tests -> wealth i first = 0) ->
  (forall i c m, In i tests -> E (answer m) (fun seen => exp (wealth i (update c m seen) - wealth i c)) <= 1) ->
  whp (adaptively answer update choose n past first) (INR (length tests) * alpha)
    (fun states => forall i, In i tests -> Forall (fun c => wealth i c < ln (/ alpha)) states).
Proof.
  intros Level Proper Zero Fair. apply whp_all; [now apply proper_adaptively|]; intros i Test.
  assert (Poor : forall w, alpha * exp w < 1 -> w < ln (/ alpha)).
  { intros w Small. rewrite ln_Rinv by easy. enough (ln alpha + w < 0) by lra. apply exp_lt_inv; now rewrite exp_plus, exp_ln, exp_0. }
  assert (Start : alpha * exp (wealth i first) = alpha) by (rewrite Zero, exp_0 by easy; lra). rewrite <- Start at 1.
  apply (ville (fun _ => True) _ (fun c => alpha * exp (wealth i c))); [split; auto|easy|easy|apply Poor; lra].
  - intros c _; pose proof (exp_pos (wealth i c)); nra.
  - intros c m _. specialize (Fair i c m Test). rewrite E_mult; apply Rmult_le_compat_l; [lra|].
    rewrite (E_ext _ _ (fun seen => exp (wealth i c) * exp (wealth i (update c m seen) - wealth i c))), E_mult
      by (intros; rewrite <- exp_plus; f_equal; lra).
    pose proof (exp_pos (wealth i c)); nra.
Qed.
End Ville.

(* What each possible move preserves while [good] holds is true all along a run on which [good] holds. *)
Lemma kept_along {C Move Outcome} (answer : Move -> distribution Outcome) update choose (good holds : C -> Prop) n :
  (forall m, proper (answer m)) -> (forall past, proper (choose past)) ->
  (forall c m seen, holds c -> possible (answer m) seen -> good (update c m seen) -> holds (update c m seen)) ->
  forall past c states, holds c -> possible (adaptively answer update choose n past c) states -> Forall good states -> Forall holds states.
Proof.
  intros Answers Proper Step; induction n as [|n IH]; intros past c states Holds; cbn [adaptively]; [now intros <-%possible_ret|].
  intros (m & _ & (seen & Seen & (later & Later & <-%possible_ret)%possible_bind)%possible_bind)%possible_bind; auto using proper_adaptively.
  inversion 1; constructor; eauto.
Qed.
