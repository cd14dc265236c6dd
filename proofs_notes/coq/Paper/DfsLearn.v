(* Theorem 5 and Corollary 1: the paper's constants fit the induction of Model/Search.v. *)
From Lsvee Require Export Model.Search Paper.Consensus.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section DfsLearn.
Context {told : setting} {hidden : world} {assumed : assumptions}.
Variable eps : R.
Hypothesis Eps : 0 < eps.

(* Every bound is a multiple of sqrt K * phi, which is at least phi. *)
Definition step := sqrt (INR K) * paper_phi eps.
Lemma step_facts : 0 < paper_phi eps <= step /\ 320 * (INR H * INR H) * step = eps.
Proof.
  destruct sqrt_K as [? _]; pose proof H_ge_1. assert (0 < paper_phi eps).
  { apply Rdiv_lt_0_compat; auto. repeat apply Rmult_lt_0_compat; lra. }
  unfold step; split; [nra|]. unfold paper_phi; field; lra.
Qed.
Lemma radius_le_phi : 0 <= paper_phi eps / sqrt 12 <= paper_phi eps.
Proof.
  destruct step_facts as [[? _] _]. assert (1 <= sqrt 12) by (rewrite <- sqrt_1; apply sqrt_le_1_alt; lra).
  assert (paper_phi eps / sqrt 12 * sqrt 12 = paper_phi eps) by (field; lra). nra.
Qed.
Lemma bias_in_steps eta : bias_bound (paper_phi eps) (paper_tau1 eps eta) <= (20 * INR eta - 10) * step.
Proof. pose proof step_facts; unfold bias_bound, paper_tau1, step in *; lra. Qed.
Lemma risk_in_steps eta : risk_bound (paper_phi eps) (paper_tau1 eps eta) <= 40 * INR eta * step.
Proof.
  destruct step_facts as [? _], sqrt_K as [? ?]. assert (sqrt (2 * INR K) <= 2 * sqrt (INR K)).
  { pose proof K_ge_1. apply Rsqr_incr_0_var; [|lra]. unfold Rsqr; rewrite sqrt_sqrt; lra. }
  assert (paper_phi eps * sqrt (2 * INR K) <= paper_phi eps * (2 * sqrt (INR K))) by (apply Rmult_le_compat_l; lra).
  unfold risk_bound, paper_tau1, step in *; lra.
Qed.
Lemma learned_stays F G : incl G F -> forall eta s, learned eps F eta s -> learned eps G eta s.
Proof. unfold learned, risk_at_most, incl; auto. Qed.

Definition paper_analysis delta := {|
  phi := paper_phi eps; td_radius := paper_phi eps / sqrt 12;
  test_delta := delta / (2 * INR M * INR K * INR H); train_delta := delta / (2 * INR M * INR H);
  trained eta := bias_bound (paper_phi eps) (paper_tau1 eps eta);
  limit eta := (20 * INR eta - 5) * sqrt (INR K) * paper_phi eps;
  accessed eta := paper_tau1 eps (S eta);
  Known := learned eps |}.

Lemma paper_call_delta delta : call_delta (paper_analysis delta) * (INR M * INR H) = delta.
Proof. pose proof M_ge_1; pose proof K_ge_1; pose proof H_ge_1. unfold call_delta; simpl; field; lra. Qed.
Lemma paper_adequate delta plan : 0 < delta -> paper_search eps delta plan -> adequate plan (paper_analysis delta).
Proof.
  intros Delta (Testing & Training & Thresholds). destruct step_facts as [[Phi ?] _].
  pose proof M_ge_1; pose proof K_ge_1; pose proof H_ge_1.
  assert (0 < delta / (2 * INR M * INR K * INR H) /\ 0 < delta / (2 * INR M * INR H)) as [? ?].
  { split; apply Rdiv_lt_0_compat; auto; repeat apply Rmult_lt_0_compat; lra. }
  split; unfold ready, after_training, settled; cbn [paper_analysis phi td_radius test_delta train_delta trained limit accessed Known].
  - apply radius_le_phi.
  - lra.
  - now apply paper_testing_suffices.
  - unfold paper_tau1; simpl; lra.
  - intros eta Range; split; [auto|]. pose proof (bias_in_steps eta). unfold paper_tau1 at 2; rewrite S_INR; unfold step in *; lra.
  - eauto using learned_stays.
  - intros; now apply paper_td_elim.
Qed.
Lemma sound_as_claimed delta c : sound (paper_analysis delta) c -> as_claimed eps c.
Proof.
  destruct c as [p F|p F children G V]; cbn [sound as_claimed paper_analysis accessed].
  - intros Spread. eapply spread_weaken; [exact Spread|auto|]. unfold paper_tau1; rewrite S_INR; lra.
  - intros (eta & -> & Alive & Ready & (_ & Star & _) & Accurate & Settled & Learned). replace (S eta - 1)%nat with eta by lia.
    split; [now split|split; [easy|]]. eapply spread_weaken; [exact Settled|auto|]. cbn [paper_analysis trained].
    pose proof (bias_in_steps (S eta)); pose proof step_facts; unfold step in *; lra.
Qed.

Section OneCall.
Variables (delta : R) (plan : search).
Hypotheses (Delta : 0 < delta) (Plan : paper_search eps delta plan).
Let A := paper_analysis delta.
Let fits : adequate plan A := paper_adequate delta plan Delta Plan.

Lemma affordable F eta : (eta < H)%nat -> call_delta A * (unsettled A F eta + 1) <= delta.
Proof.
  intros Deep. rewrite <- (paper_call_delta delta).
  apply Rmult_le_compat_l; [left; apply (call_delta_pos _ _ fits)|now apply calls_suffice].
Qed.
Lemma root_safe F t b : alive F -> delta <= b -> safe (dfs_learn plan [] F) t b (fun '(G, V) t' b' =>
  alive G /\ learned eps G H start /\ (forall f, In f G -> Rabs (Q2R (V f) - Vstar H start) <= eps / 8) /\
  t' <= t + search_episodes plan /\ b - delta <= b').
Proof.
  intros Alive Budget. pose proof (affordable F (H - 1) below_root).
  eapply safe_mono; [apply (dfs_learn_safe plan A fits); auto using valid_root; lra|]. cbn [length]; rewrite Nat.sub_0_r.
  intros [G V] t' b' (((_ & Alive') & Accurate & Settled & Learned) & Used & Spent). do 2 (split; [easy|]). split.
  - intros f I. destruct (Accurate f I) as [_ Near].
    pose proof (Settled _ _ I (proj1 Alive')) as Above; pose proof (Settled _ _ (proj1 Alive') I) as Below.
    change (state_at []) with start in *. rewrite predicted_star in Above, Below by auto. cbn [A paper_analysis trained td_radius] in *.
    pose proof (bias_in_steps H); pose proof radius_le_phi; pose proof step_facts; pose proof H_ge_1.
    assert (step <= INR H * step) by nra. assert (INR H * step <= INR H * (INR H * step)) by nra. apply Rabs_between; lra.
  - pose proof (calls_suffice A F (H - 1) below_root); pose proof (unsettled_range A G (H - 1)) as [? _].
    pose proof (call_delta_pos _ _ fits); pose proof (per_call_pos plan). unfold search_episodes; split; nra.
Qed.
End OneCall.
End DfsLearn.

Theorem theorem5_proved : theorem5.
Proof.
  intros told hidden assumed eps delta plan p F Eps Delta Plan Valid Alive. cbv zeta; split.
  { unfold dfs_learn; rewrite descend_erases; unfold unlogged; rewrite then_assoc. apply then_ext; now intros [[[G V] remaining] log]. }
  pose proof (paper_adequate eps Eps delta plan Delta Plan) as fits. pose proof (valid_reachable p Valid) as Reach.
  rewrite (valid_left p Valid) in *. set (eta := (H - length p - 1)%nat) in *.
  assert (Deep : (eta < H)%nat) by (pose proof H_positive; lia). pose proof (affordable eps Eps delta plan Delta Plan F eta Deep).
  assert (Depth : (length p + S eta = H)%nat) by (destruct Valid; lia).
  eapply safe_guarantees, safe_mono; [apply (descend_safe plan _ fits); auto; rewrite mult_INR; now apply calls_suffice|].
  intros [[[G V] remaining] log] t b (((_ & ? & _) & ? & _) & ((Sound & Once & Each) & Count & Here) & Fall & Used & Spent).
  pose proof (unsettled_range (paper_analysis eps delta) G eta) as [? _]; pose proof (call_delta_pos _ _ fits).
  split; [|nra]. split; [exact (Forall_impl _ (sound_as_claimed eps Eps delta) Sound)|]. split; [easy|]. split; [lia|].
  split; [rewrite Count, plus_INR in Used; lra|]. do 3 (split; [easy|]). intros q I; apply (Each q I).
Qed.
Theorem corollary1_proved : corollary1.
Proof.
  intros told hidden assumed eps delta plan F Eps Delta Plan Alive.
  eapply safe_guarantees, safe_mono; [apply (root_safe eps Eps delta); auto; lra|].
  intros [G V] t b (_ & _ & ? & ? & ?). repeat split; auto; lra.
Qed.
