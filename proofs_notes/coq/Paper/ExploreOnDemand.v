(* Lemmas 6 to 9, Theorem 6, and Theorem 1. *)
From Lsvee Require Export Paper.DfsLearn.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section ExploreOnDemand.
Context {told : setting} {hidden : world} {assumed : assumptions}.
Variable eps : R.
Hypothesis Eps : 0 < eps.

(* The loss of a survivor's policy is its risks in learned states, and at most 1 once it leaves them.
   claims: lemma8 *)
Lemma lemma8 F f eta : In f F -> forall s, reachable eta s ->
  Vstar eta s - value f eta s <= escape_chance (learned eps F) f eta s + 40 * step eps * (INR eta * INR eta).
Proof.
  intros I; destruct (step_facts eps Eps) as [? _].
  induction eta as [|eta IH]; intros s Reach; [rewrite value_0, escape_chance_0; simpl; lra|].
  pose proof (pos_INR eta). assert (0 <= INR eta * step eps) by nra. pose proof (risk_in_steps eps Eps (S eta)). rewrite S_INR in *.
  destruct (classic (learned eps F (S eta) s)) as [Learned|Unlearned].
  - pose proof (Learned f I). enough (E (emit s) (fun x => Q2R (class f_star x (policy f x))) - value f (S eta) s
      - escape_chance (learned eps F) f (S eta) s <= 40 * step eps * (INR eta * INR eta)) by lra.
    rewrite escape_chance_known, value_step, <- !E_minus by auto. apply E_le; auto; intros x Seen.
    rewrite (realizable eta s) by auto. specialize (IH (next s (policy f x)) ltac:(auto)); lra.
  - pose proof (escape_chance_unknown _ f _ _ Unlearned); pose proof (value_range f (S eta) s).
    pose proof (predicted_range f_star (S eta) s) as Range; rewrite predicted_star in Range by auto. nra.
Qed.

Section OneTest.
Variables (f : nat) (V estimate : R).
Hypotheses (Pre : - (eps / 8) <= V - Vstar H start <= eps / 8) (Event : - (eps / 8) <= estimate - value f H start <= eps / 8).
(* A policy that passes is within 3 eps/4 of V*, and so within eps.
   claims: lemma6 *)
Lemma lemma6 : Rabs (estimate - V) <= eps / 2 -> optimal (3 * eps / 4) f.
Proof. unfold optimal; rewrite Rabs_between; lra. Qed.
(* A policy within eps/4 of V* passes.
   claims: lemma7 *)
Lemma lemma7 : optimal (eps / 4) f -> Rabs (estimate - V) <= eps / 2.
Proof. pose proof (value_range f H start); unfold optimal; rewrite Rabs_between; lra. Qed.
(* A policy that fails leaves the learned states with probability above eps/8.
   claims: lemma9 *)
Lemma lemma9 F : In f F -> eps / 2 < Rabs (estimate - V) -> eps / 8 < escape_chance (learned eps F) f H start.
Proof.
  intros I Failed. pose proof (lemma8 F f H I start at_start); destruct (step_facts eps Eps) as [_ ?].
  apply Rnot_le_lt; intros Rare. apply (Rlt_not_le _ _ Failed), lemma7; unfold optimal; lra.
Qed.
End OneTest.

(* The repair of conditioned-paths: q is fixed before the episodes are drawn, and nothing is conditioned on the test.
   claims: thm6.progress *)
Lemma some_path_escapes Known f n keep delta : 0 < delta -> (keep <= n)%nat -> ln (1 / delta) <= INR keep * (eps / 8) ->
  whp (iid (episode f H start) n) delta (fun draws =>
    eps / 8 < escape_chance Known f H start -> Exists (escapes Known H start) (firstn keep draws)).
Proof.
  intros Delta Le Large. destruct (Rlt_dec (eps / 8) (escape_chance Known f H start)).
  - eapply whp_mono; [auto|apply (some_draw_hits _ (escapes Known H start) keep); auto| |auto].
    rewrite <- (Rmult_1_l (exp _)); pose proof (pos_INR keep); unfold escape_chance in *; apply ln_budget; nra.
  - apply E_le; auto; intros; indicators; [tauto|lra].
Qed.

Variables (delta : R) (s : schedule).
Hypotheses (Delta : 0 < delta) (Schedule : paper_exploring eps delta s).
Let share := delta / (3 * INR M * INR H).
Let later := delta / (3 * INR M * INR H ^ 2 * INR (n2 s)).
Let A := paper_analysis eps later.
Let prefix_count := INR (n2 s) * (INR H - 1).

Lemma n2_ge_1 : 1 <= INR (n2 s).
Proof. apply (le_INR 1), Schedule. Qed.
Lemma shares_pos : 0 < share /\ 0 < later /\ 0 <= prefix_count.
Proof.
  pose proof M_ge_1; pose proof H_ge_1; pose proof n2_ge_1.
  repeat split; [| |unfold prefix_count; nra]; apply Rdiv_lt_0_compat; auto; repeat apply Rmult_lt_0_compat; lra.
Qed.
Lemma on_demand_adequate : adequate (on_demand s) A.
Proof. apply paper_adequate; [easy|apply shares_pos|apply Schedule]. Qed.

(* Its first event is Hoeffding's inequality for the test.
   claims: thm6.event *)
Lemma test_events F f : whp (iid (episode f H start) (Pos.to_nat (n1 s))) (share + share) (fun draws =>
  - (eps / 8) <= Q2R (total_payoff draws * (1 # n1 s)) - value f H start <= eps / 8 /\
  (eps / 8 < escape_chance (learned eps F) f H start -> Exists (escapes (learned eps F) H start) (firstn (n2 s) draws))).
Proof.
  destruct Schedule as (_ & Tests%size_formula & Paths & [_ Le] & _), shares_pos as [Share _]; auto. pose proof M_ge_1; pose proof H_ge_1.
  apply whp_and; [auto|apply payoff_estimate_accurate|apply some_path_escapes]; auto; [lra| |].
  - replace (2 / share) with (6 * INR M * INR H / delta) by (unfold share; field; lra). lra.
  - replace (1 / share) with (3 * INR M * INR H / delta) by (unfold share; field; lra).
    eapply Rle_trans; [|apply Rmult_le_compat_r; [lra|exact Paths]]. right; field; lra.
Qed.

(* Each failed test teaches one more state, so the tests left outnumber the states left. *)
Lemma test_policies_safe V tests : - (eps / 8) <= Q2R V - Vstar H start <= eps / 8 -> forall seen F t b,
  alive F -> learned eps F H start -> lacking (learned eps F) (H - 1) < INR tests ->
  INR tests * (2 * share) + call_delta A * (INR tests * prefix_count + unsettled A F (H - 1)) <= b ->
  safe (test_policies s V tests seen F) t b (fun '(f, _) t' b' => optimal eps f /\ 0 <= b' /\
    t' <= t + INR tests * size (n1 s) + per_call (on_demand s) * (INR tests * prefix_count + unsettled A F (H - 1))).
Proof.
  intros Pre. destruct shares_pos as (Share & _ & Count). pose proof on_demand_adequate as fits.
  pose proof (call_delta_pos _ _ fits) as Cost; pose proof (per_call_pos (on_demand s)) as Episodes; pose proof (size_pos (n1 s)).
  destruct Schedule as (Demand & _ & _ & [_ Kept] & _ & _ & Repeats).
  induction tests as [|tests IH]; intros seen F t b Alive Root Enough Budget.
  { pose proof (lacking_range (learned eps F) (H - 1)); simpl in Enough; lra. }
  rewrite S_INR in *; cbn [test_policies]; rewrite Repeats. set (f := hd O F).
  pose proof (pos_INR tests); pose proof (unsettled_range A F (H - 1)) as [? _].
  assert (0 <= INR tests * share /\ 0 <= INR tests * prefix_count /\ 0 <= INR tests * size (n1 s)) as (? & ? & ?) by (repeat split; nra).
  assert (Rest : 0 <= (INR tests + 1) * prefix_count + unsettled A F (H - 1)) by lra.
  pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Cost) Rest); pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Episodes) Rest).
  eapply safe_draw; [apply rollout_asks|apply (test_events F f)|lra|].
  cbv beta zeta; intros draws [Length Draws]%possible_iid [Event Hit]; auto. rewrite Forall_forall in Draws.
  match goal with |- context [eps_demand s ?q] => destruct (decides_spec _ _ q Demand) as [Test|Test] end; rewrite Q2R_abs, Q2R_minus in Test.
  { apply safe_return. pose proof (lemma6 f _ _ Pre Event Test). unfold optimal in *; lra. }
  apply (lemma9 f _ _ Pre Event F (alive_first F Alive)), Hit, Exists_exists in Test as (e & Early & Escapes).
  apply (escapes_at_prefix _ f) in Escapes as (p & Prefix & Deep & Unlearned); eauto using In_firstn.
  set (paths := flat_map _ _). assert (Valid : Forall valid paths).
  { apply Forall_flat_map, Forall_map, Forall_forall; eauto using prefixes_valid, In_firstn. }
  assert (Listed : In p paths) by (apply in_flat_map; eauto using in_map).
  assert (Many : INR (length paths) = prefix_count).
  { unfold prefix_count; rewrite <- INR_H_less_1, <- mult_INR; f_equal. rewrite <- (firstn_length_le draws (n := n2 s)) by lia.
    unfold paths; generalize (firstn (n2 s) draws); intros l; induction l as [|x l Same]; simpl; [easy|].
    now rewrite app_length, Same, prefixes_length. }
  assert (0 <= call_delta A * (INR tests * prefix_count)) by nra.
  eapply safe_then; [apply (train_safe _ A fits paths Valid); auto; rewrite Many; lra|].
  rewrite Many; intros G t1 b1 ([Sub Alive'] & Learned & Used & Spent). rewrite Forall_forall in Valid.
  assert (Depth : (0 < H - length p <= H - 1)%nat) by (destruct (Valid p Listed); lia).
  pose proof (lacking_falls_by_1 _ _ (learned_stays eps F G Sub) (H - length p) _ (H - 1) Depth
    (valid_reachable p (Valid p Listed)) Unlearned (Learned p Listed)).
  eapply safe_mono; [apply IH; eauto using learned_stays; lra|]. intros [g G'] t2 b2 (? & ? & ?); repeat split; auto; lra.
Qed.

Lemma explore_on_demand_safe F V t b : alive F -> Rabs (Q2R V - Vstar H start) <= eps / 8 -> learned eps F H start -> delta <= b ->
  safe (explore_on_demand s F V) t b (fun '(f, _) t' b' => optimal eps f /\ 0 <= b' /\ t' <= t + exploring_episodes s).
Proof.
  intros Alive Pre%Rabs_between Root Budget. destruct shares_pos as (Share & Later & _).
  pose proof M_ge_1; pose proof H_ge_1; pose proof n2_ge_1.
  assert (Tests : INR (iterations s) = INR M * INR H) by (rewrite <- mult_INR; f_equal; apply Schedule).
  assert (Calls : INR M * INR H * prefix_count + unsettled A F (H - 1) <= INR M * INR H * (prefix_count + 1)).
  { pose proof (calls_suffice A F (H - 1) below_root); lra. }
  eapply safe_mono; [apply test_policies_safe; auto|]; rewrite Tests.
  - pose proof (lacking_range (learned eps F) (H - 1)) as Range; rewrite INR_H_less_1 in Range; lra.
  - apply (Rmult_le_compat_l (call_delta A)) in Calls; [|left; apply (call_delta_pos _ _ on_demand_adequate)].
    rewrite <- (Rmult_assoc (call_delta A)) in Calls; unfold A in Calls at 3; rewrite paper_call_delta in Calls.
    assert (later * (INR H * INR (n2 s)) = share) by (unfold later, share; field; lra).
    assert (INR M * INR H * share = delta / 3) by (unfold share; field; lra).
    assert (later * (prefix_count + 1) <= share) by (unfold prefix_count; nra).
    assert (1 <= INR M * INR H) by nra. assert (share <= delta / 3) by nra. lra.
  - intros [f G] t' b' (? & ? & ?); repeat split; auto.
    apply (Rmult_le_compat_l _ _ _ (Rlt_le _ _ (per_call_pos (on_demand s)))) in Calls. unfold exploring_episodes, prefix_count in *; lra.
Qed.
End ExploreOnDemand.

Theorem theorem6_proved : theorem6.
Proof.
  intros told hidden assumed eps delta s F V Eps Delta Schedule Alive Pre Root.
  eapply safe_guarantees, safe_mono; [apply (explore_on_demand_safe eps Eps delta); auto; lra|].
  intros [f G] t b (? & ? & ?); repeat split; auto; lra.
Qed.
Theorem theorem1_proved : theorem1.
Proof.
  intros told hidden assumed eps delta s F Eps Delta [Search Exploring] Alive.
  eapply safe_guarantees, safe_then; [apply (root_safe eps Eps (delta / 2)); auto; lra|].
  intros [G V] t b (Alive' & Root & Pre & Used & Spent).
  eapply safe_mono; [apply (explore_on_demand_safe eps Eps (delta / 2)); auto using alive_first; lra|].
  intros [f G'] t' b' (? & ? & ?); repeat split; auto; lra.
Qed.
