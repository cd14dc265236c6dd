(* Steps 6 to 8 of tight.md: EXPLORE-ON-DEMAND, and the whole run. *)
From Lsvee Require Import Tight.Attempts.
From Lsvee Require Export Model.Search Tight.Prefixes Tight.TdElim.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma le_of_div_le x y z : 0 < y -> x / y <= z -> x <= z * y.
Proof. intros Pos Le. replace x with (x / y * y) by (field; lra). nra. Qed.
Lemma E_first_draw {X} (d : distribution X) n default u : proper d ->
  E (iid d (Pos.to_nat n)) (fun draws => u (hd default draws)) = E d u.
Proof.
  intros Proper. destruct (Pos2Nat.is_succ n) as [m ->]. cbn [iid]. rewrite E_bind. apply E_ext; intros x.
  rewrite E_bind, (E_ext _ _ (fun _ => u x)), E_const; auto. intros; now rewrite E_ret.
Qed.

Section Guarantee.
Context {told : setting} {hidden : world} {assumed : assumptions}.
Variables (eps delta : R) (s : schedule).
Hypotheses (Eps : 0 < eps) (Share : 0 < delta <= 1) (Tight : tight_schedule eps delta s).

Let plan := at_root s.
Let J := INR (iterations s) - 1.
Let T := tight_calls s.
Let radius := tight_phi eps.
Let bellman_bound := (5 * sqrt (INR K) + 1) * radius.
Let share := delta / (2 * T * (INR K + 2)).
Let test_share := delta / (4 * (J + 1)).
Let Solved := bellman_at_most bellman_bound.

Lemma tight_constants : 0 < radius /\ 0 <= bellman_bound /\
  tight_bias eps H <= 16 / 55 * eps /\ tight_bias eps H + INR H * bellman_bound <= 3 / 7 * eps.
Proof.
  pose proof H_ge_1. destruct sqrt_K as [Root _].
  assert (Pos : 0 < radius) by (apply Rdiv_lt_0_compat; nra).
  assert (eps = 5 * INR H * (7 * sqrt (INR K) + 4) * radius) by (unfold radius, tight_phi; field; lra).
  unfold tight_bias, bellman_bound; fold radius. assert (0 < INR H * radius) by nra.
  assert (INR H * radius <= sqrt (INR K) * (INR H * radius)) by nra. repeat split; [easy|nra|lra..].
Qed.
Lemma tight_calls_ge_1 : 1 <= T.
Proof.
  pose proof (few_prefixes 0 J [] prefixes_of_none (proj1 Tight)) as Prefixes.
  pose proof H_ge_1; pose proof M_ge_1. unfold T, tight_calls; fold J. simpl in Prefixes; nra.
Qed.
Lemma shares_pos : 0 < share /\ 0 < test_share.
Proof. pose proof tight_calls_ge_1; pose proof K_ge_1; pose proof (proj1 Tight : 0 <= J). split; apply Rdiv_lt_0_compat; nra. Qed.

Definition tight_analysis := {|
  phi := radius; td_radius := radius; test_delta := share; train_delta := 2 * share;
  trained := fun eta => tight_bias eps eta - 4 * radius; limit := fun eta => tight_bias eps eta - 2 * radius;
  accessed := tight_bias eps; Known := Solved |}.
Lemma tight_adequate : adequate plan tight_analysis.
Proof.
  destruct tight_constants as [Radius _], shares_pos as [Pos _].
  destruct Tight as (_ & _ & _ & _ & _ & _ & (Tests & Trains & (L & Large & Margin) & Thresholds) & _).
  fold plan T radius in Tests, Large, Trains, Margin, Thresholds. apply le_of_div_le in Tests, Trains; [|nra..].
  pose proof tight_calls_ge_1; pose proof K_ge_1.
  split; cbn [tight_analysis phi td_radius test_delta train_delta trained limit accessed Known]; try lra.
  - replace (2 * INR N / share) with (4 * INR N * T * (INR K + 2) / delta) by (unfold share; field; lra). lra.
  - unfold tight_bias; simpl; lra.
  - intros eta Range; split; [auto|lra].
  - intros F G eta u Sub Here f Member. now apply Here, Sub.
  - intros eta p F children t b _ Reach Alive Budget Ready. eapply safe_mono.
    + apply (tight_td_elim eta p F children _ _ radius (tight_bias eps eta) L (2 * share)); auto;
        replace (4 * INR N / (2 * share)) with (4 * INR N * T * (INR K + 2) / delta) by (unfold share; field; lra); lra.
    + intros [G V] t' b' ((Narrows & Accurate & Spread & Bellman) & Rest). split; [|easy].
      split; [easy|split; [easy|split; [|easy]]]. eapply spread_weaken; [exact Spread|auto|].
      cbn [trained tight_analysis]; unfold tight_bias; fold radius; rewrite S_INR; lra.
Qed.

(* Survivors differ by at most B_eta at a child that DFS-LEARN has visited, and by B_eta - 4 phi where it has trained.
   claims: tight.bias *)
Corollary tight_spreads eta : (eta < H)%nat -> visits plan tight_analysis eta /\ descends plan tight_analysis eta.
Proof. pose proof tight_adequate. intros Deep; split; [now apply visit_safe|now apply descend_safe]. Qed.

Definition brackets (V_star : Q) (F : survivors) :=
  forall f, In f F -> - tight_bias eps H <= Q2R V_star - predicted f H start <= tight_bias eps H.

(* Once the root is trained, f* is alive, the root is solved, and the estimate of V* is within B_H of every survivor's.
   claims: tight.pre *)
Lemma root_ready F G V : after_training tight_analysis F G H start V -> alive G /\ Solved G H start /\ brackets (V (hd O G)) G.
Proof.
  intros ([_ Alive] & Accurate & Settled & Root). do 2 (split; [easy|]). pose proof (alive_first G Alive) as First.
  intros f Member. destruct tight_constants as [Radius _], (Accurate _ First) as [_ Close].
  pose proof (Settled _ _ First Member) as Above; pose proof (Settled _ _ Member First) as Below. cbn in Above, Below, Close. lra.
Qed.

(* A policy that passes the test is eps-optimal. One that fails leaves the solved states with probability above eps/5.
   claims: tight.pass tight.fail *)
Lemma policy_test V_star F f estimate : alive F -> In f F -> brackets V_star F ->
  - (eps / 32) <= Q2R estimate - value f H start <= eps / 32 ->
  if eps_demand s (Qabs (estimate - V_star)) then optimal eps f else eps / 5 < escape_chance (Solved F) f H start.
Proof.
  intros [Star _] Member Brackets Close. destruct tight_constants as (_ & Bound & Bias & Total).
  pose proof (Brackets f Member). apply Brackets in Star. rewrite predicted_star in Star by auto.
  pose proof (value_range f H start). pose proof (telescope bellman_bound F f H Bound Member start).
  assert (Demand : decides (eps_demand s) (2 * eps / 3)) by apply Tight.
  destruct (decides_spec _ _ (Qabs (estimate - V_star)) Demand) as [Gap|Gap];
    rewrite Q2R_abs, Q2R_minus in Gap; unfold optimal, Solved, Rabs in *; destruct Rcase_abs; lra.
Qed.
(* A test's mean return is within eps/32 of the policy's value.
   claims: tight.policy_event *)
Lemma estimate_likely f : whp (iid (episode f H start) (Pos.to_nat (n1 s))) test_share (fun draws =>
  - (eps / 32) <= Q2R (total_payoff draws * (1 # n1 s)) - value f H start <= eps / 32).
Proof.
  apply payoff_estimate_accurate; [lra|apply shares_pos|]. destruct Tight as (Tests & _ & Large & _). fold J in Tests, Large.
  apply le_of_div_le in Large; [|nra]. replace (2 / test_share) with (8 * (J + 1) / delta) by (unfold test_share; field; lra). lra.
Qed.

Let unsolved F := lacking (Solved F) (H - 1).
(* The calls of TD-ELIM that may still come. *)
Let calls_left F (seen : list path) := unsettled tight_analysis F (H - 1) + prefix_bound J (H - 1) - INR (length seen).
Let solved_along F (seen : list path) := forall p, In p ([] :: seen) -> Solved F (H - length p) (state_at p).

Lemma calls_left_nonneg F j seen : prefixes_of_few j seen -> j <= J -> 0 <= calls_left F seen.
Proof.
  intros Few Le. pose proof (few_prefixes _ _ _ Few Le). pose proof (unsettled_range tight_analysis F (H - 1)).
  unfold calls_left; lra.
Qed.
Lemma solved_stays F G : incl G F -> forall eta u, Solved F eta u -> Solved G eta u.
Proof. intros Sub eta u Here f Member. now apply Here, Sub. Qed.
Lemma escape_is_progress F G f e seen : possible (episode f H start) e -> escapes (Solved F) H start e ->
  solved_along F seen -> incl G F -> (forall p, In p (prefixes (actions e)) -> Solved G (H - length p) (state_at p)) ->
  unsolved G + 1 <= unsolved F.
Proof.
  intros Possible Escapes Along Sub Now. pose proof (Along [] (or_introl eq_refl)) as Root. rewrite Nat.sub_0_r in Root.
  destruct (escapes_at_prefix _ f e Possible Root Escapes) as (p & Prefix & Long & Unsolved).
  pose proof (proj1 (Forall_forall _ _) (prefixes_valid f e Possible) p Prefix) as Valid.
  apply (lacking_falls_by_1 _ _ (solved_stays F G Sub) (H - length p) (state_at p)); auto using valid_reachable.
  destruct Valid; lia.
Qed.
Lemma escape_needs_unsolved F f seen : solved_along F seen -> 0 < escape_chance (Solved F) f H start -> 1 <= unsolved F.
Proof.
  intros Along Chance. apply NNPP; intros None. apply (Rlt_not_le _ _ Chance), E_le; auto; intros e Possible.
  destruct (indicator_cases (escapes (Solved F) H start e)) as [[Escapes _]|[_ ->]]; [|lra].
  assert (unsolved [] + 1 <= unsolved F) by (eapply escape_is_progress; eauto; easy).
  pose proof (lacking_range (Solved []) (H - 1)). unfold unsolved in *; lra.
Qed.

Lemma train_first_path F f e j seen t b : possible (episode f H start) e -> alive F -> solved_along F seen ->
  prefixes_of_few j seen -> j + 1 <= J -> call_delta tight_analysis * calls_left F seen <= b ->
  let due := unseen seen (prefixes (actions e)) in
  safe (train plan due F) t b (fun G t' b' => let used := calls_left F seen - calls_left G (due ++ seen) in
    narrows G F /\ solved_along G (due ++ seen) /\ prefixes_of_few (j + 1) (due ++ seen) /\
    unsolved G <= unsolved F - indicator (escapes (Solved F) H start e) /\
    t' <= t + used * per_call plan /\ b - used * call_delta tight_analysis <= b').
Proof.
  intros Possible Alive Along Few Le Budget due. destruct (unseen_spec (prefixes (actions e)) seen (proj1 Few)) as (_ & Among & All).
  assert (Few' : prefixes_of_few (j + 1) (due ++ seen)) by (apply prefixes_of_one_more; [|split; apply (possible_episode _ _ _ _ Possible)]; easy).
  pose proof (few_prefixes _ _ _ Few' Le) as Room. pose proof (call_delta_pos _ _ tight_adequate).
  unfold calls_left in *. rewrite app_length, plus_INR in *. eapply safe_mono.
  { apply (train_safe plan _ tight_adequate); [exact (incl_Forall Among (prefixes_valid f e Possible))|easy|fold due; nra]. }
  fold due in All |- *. intros G t' b' (Narrows & Trained & Used & Spent). pose proof (solved_stays F G (proj1 Narrows)) as Stays.
  assert (Along' : solved_along G (due ++ seen)).
  { intros p [<-|[?|?]%in_app_or]; [|now apply Trained|]; apply Stays, Along; simpl; auto. }
  do 3 (split; [easy|]). split; [|lra]. indicators.
  - enough (unsolved G + 1 <= unsolved F) by lra. eapply escape_is_progress; eauto; [apply Narrows|].
    intros p ?%All; apply Along'; now right.
  - pose proof (lacking_falls _ _ Stays (H - 1)). unfold unsolved; lra.
Qed.

(* With j more tests that may fail, [slow] pays for the chance that too few of their paths escape. No step
   conditions on the verdict of a test: the first episode is one of those that it averages. *)
Lemma tests_safe lambda V_star : 0 <= lambda -> forall j F seen slow t b,
  alive F -> brackets V_star F -> solved_along F seen -> prefixes_of_few (J - INR j) seen ->
  0 <= slow -> (1 <= unsolved F -> shortfall (eps / 5) lambda (INR j) (unsolved F) <= slow) ->
  call_delta tight_analysis * calls_left F seen + (INR j + 1) * test_share + slow <= b ->
  safe (test_policies s V_star (S j) seen F) t b (fun '(f, _) t' b' =>
    optimal eps f /\ t' <= t + calls_left F seen * per_call plan + (INR j + 1) * size (n1 s) /\ 0 <= b').
Proof.
  intros Lambda j. induction j as [j IH] using lt_wf_ind. intros F seen slow t b Alive Brackets Along Few Slow Covers Budget.
  pose proof (pos_INR j) as Attempts. pose proof (calls_left_nonneg F _ _ Few ltac:(lra)) as Left. destruct shares_pos as [_ Test_share].
  pose proof (Rmult_le_pos _ _ (Rlt_le _ _ (call_delta_pos _ _ tight_adequate)) Left) as Pool.
  pose proof (Rmult_le_pos _ _ Left (Rlt_le _ _ (per_call_pos plan))) as Episodes.
  pose proof (Rmult_le_pos _ _ Attempts (Rlt_le _ _ Test_share)). pose proof (Rmult_le_pos _ _ Attempts (pos_INR (Pos.to_nat (n1 s)))).
  cbn [test_policies]. set (f := hd O F). set (q := escape_chance (Solved F) f H start).
  pose proof (fun estimate => policy_test V_star F f estimate Alive (alive_first F Alive) Brackets) as Verdict. fold q in Verdict.
  destruct (Rle_or_lt q (eps / 5)) as [Rare|Often].
  { eapply safe_draw; [apply rollout_asks|apply estimate_likely|lra|]. cbv beta; intros draws _ Good%Verdict.
    destruct (eps_demand s _); [apply safe_return; split; [easy|]|]; lra. }
  assert (Some : 1 <= unsolved F) by (apply (escape_needs_unsolved F f seen Along); fold q; lra). specialize (Covers Some).
  destruct j as [|j].
  { apply safe_certain. pose proof (shortfall_no_attempts (eps / 5) _ _ Lambda Some). change (INR 0) with 0 in *; lra. }
  rewrite S_INR in *. pose proof (Rmult_le_pos _ _ (pos_INR j) (Rlt_le _ _ Test_share)).
  set (slow' e := shortfall (eps / 5) lambda (INR j) (unsolved F - indicator (escapes (Solved F) H start e))).
  set (Good draws := - (eps / 32) <= Q2R (total_payoff draws * (1 # n1 s)) - value f H start <= eps / 32).
  apply (safe_draw_mean _ _ _ _ t b (fun draws => b - test_share - slow + slow' (hd [] draws) + indicator (~ Good draws))
    _ (rollout_asks _ _ _ _ _)).
  { rewrite E_plus, E_plus, E_const, E_first_draw by auto. pose proof (estimate_likely f) as Likely. unfold whp, Pr in Likely.
    enough (E (episode f H start) slow' <= slow) by (unfold Good; lra).
    eapply Rle_trans; [|exact Covers]. eapply Rle_trans; [|apply (shortfall_step _ q); lra].
    set (hit := shortfall _ _ _ (_ - 1)). set (miss := shortfall _ _ _ (unsolved F)).
    rewrite (E_ext _ _ (fun e => miss + (hit - miss) * indicator (escapes (Solved F) H start e))), E_affine; auto.
    - unfold q, escape_chance, Pr; lra.
    - intros e; unfold slow'; indicators; rewrite ?Rminus_0_r; fold hit miss; lra. }
  intros draws [Length Draws]%possible_iid; auto. assert (Slow' : 0 < slow' (hd [] draws)) by apply exp_pos.
  destruct (indicator_cases (~ Good draws)) as [[_ ->]|[Close%NNPP%Verdict ->]]; [apply safe_certain; lra|].
  destruct (eps_demand s _); [apply safe_return; split; [easy|lra]|].
  destruct Draws as [|e draws Possible _]; [simpl in Length; lia|]. destruct Tight as (_ & _ & _ & -> & _ & -> & _ & ->).
  cbn [firstn map flat_map hd] in *. rewrite app_nil_r. pose proof (pos_INR j).
  eapply safe_then; [apply (train_first_path F f e _ seen _ _ Possible Alive Along Few); lra|].
  intros G t1 b1 (Narrows & Along' & Few' & Progress & Used & Spent).
  replace (J - (INR j + 1) + 1) with (J - INR j) in Few' by ring.
  eapply safe_mono; [apply (IH j) with (slow := slow' e); auto; try lra|intros [g ?] t2 b2 (? & ? & ?); split; [easy|lra]].
  - apply Narrows.
  - intros g Member. now apply Brackets, Narrows.
  - intros _. now apply shortfall_mono.
Qed.

Lemma attempts_suffice : exists lambda, 0 <= lambda /\
  forall F, 1 <= unsolved F -> shortfall (eps / 5) lambda J (unsolved F) <= delta / 4.
Proof.
  pose proof (fun F => lacking_range (Solved F) (H - 1)) as Range. rewrite INR_H_less_1 in Range.
  destruct (le_lt_dec H 1) as [Flat%le_INR|Deep].
  { exists 0; split; [lra|]. intros F Some. destruct (Range F). pose proof M_ge_1. unfold unsolved in *; simpl in Flat; nra. }
  destruct Tight as (_ & Enough & _). specialize (Enough Deep). apply le_of_div_le in Enough; [|easy]. fold J in Enough.
  apply (le_INR 2) in Deep; simpl in Deep. pose proof M_ge_1.
  assert (1 < 4 / delta) by (apply Rmult_lt_reg_r with delta; [easy|]; replace (4 / delta * delta) with 4 by (field; lra); lra).
  destruct (shortfall_small (eps / 5) J (INR M * (INR H - 1)) (ln (4 / delta))) as (lambda & Lambda & Small);
    [nra|rewrite <- ln_1; apply ln_increasing; lra|lra|].
  exists lambda; split; [easy|]. intros F _. rewrite exp_Ropp, exp_ln in Small by lra.
  replace (delta / 4) with (/ (4 / delta)) by (field; lra). eapply Rle_trans; [|exact Small].
  apply shortfall_mono; [easy|]. destruct (Range F). unfold unsolved; lra.
Qed.

Theorem tight_safe F t b : alive F -> delta <= b ->
  safe (lsvee s F) t b (fun '(f, _) t' b' => optimal eps f /\ t' <= t + tight_episodes s /\ 0 <= b').
Proof.
  intros Alive Budget. pose proof (proj1 Tight : 0 <= J) as Tests. pose proof tight_calls_ge_1; pose proof K_ge_1.
  assert (Pool : call_delta tight_analysis * T = delta / 2) by (unfold call_delta; cbn; unfold share; field; lra).
  assert (Calls : 1 + calls_left F [] <= T).
  { pose proof (unsettled_range tight_analysis F (H - 1)) as Range. rewrite INR_H_less_1 in Range.
    unfold calls_left, T, tight_calls; fold J; simpl; lra. }
  pose proof (call_delta_pos _ _ tight_adequate) as Call. pose proof (per_call_pos plan) as Per_call.
  pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Call) Calls). pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Per_call) Calls).
  pose proof (few_prefixes 0 J [] prefixes_of_none Tests).
  eapply safe_then; [apply (dfs_learn_safe plan _ tight_adequate); [apply valid_root|easy|unfold calls_left in *; nra]|].
  intros [G V] t1 b1 (Trained & Used & Spent). cbn [length] in Trained. rewrite Nat.sub_0_r in Trained.
  apply root_ready in Trained as (Alive' & Root & Brackets).
  destruct attempts_suffice as (lambda & Lambda & Small). unfold explore_on_demand, tight_episodes; fold T plan.
  assert (exists j, iterations s = S j /\ INR j = J) as (j & -> & Same).
  { unfold J in Tests |- *. destruct (iterations s) as [|j]; [simpl in Tests; lra|]. exists j; rewrite S_INR; split; [easy|lra]. }
  assert ((J + 1) * test_share = delta / 4) by (unfold test_share; field; lra).
  eapply safe_mono; [apply (tests_safe lambda _ Lambda) with (slow := delta / 4); rewrite ?Same; auto|].
  - intros p [<-|[]]. cbn [length]. now rewrite Nat.sub_0_r.
  - replace (J - J) with 0 by ring. apply prefixes_of_none.
  - lra.
  - unfold calls_left in *; lra.
  - intros [f ?] t2 b2 (? & ? & ?). rewrite S_INR. unfold calls_left in *. split; [easy|lra].
Qed.
End Guarantee.

Theorem tight_is_pac_proved : tight_is_pac.
Proof.
  intros told hidden assumed eps delta s F Eps Share Alive Tight. apply safe_guarantees.
  eapply safe_mono; [apply (tight_safe eps delta); auto; lra|]. intros [f G] t b (? & ? & ?). repeat split; auto; lra.
Qed.
