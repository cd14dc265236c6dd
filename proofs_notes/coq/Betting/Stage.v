(* Unless two sample means stray, a stage closes the gap or loses a survivor. *)
From Lsvee Require Export Betting.Progress.
Open Scope R_scope.

Lemma E_iid_app {X} (d : distribution X) a b : forall u,
  E (iid d (a + b)) u = E (iid d a) (fun first => E (iid d b) (fun rest => u (first ++ rest))).
Proof.
  induction a as [|a IH]; intros u; cbn [iid Nat.add]; [now rewrite E_ret|].
  rewrite !E_bind; apply E_ext; intros x. rewrite !E_bind, IH; apply E_ext; intros l. rewrite E_ret; apply E_ext; intros; now rewrite E_ret.
Qed.
Lemma first_least_spec u items : items <> [] -> In (first_least u items) items /\ forall i, In i items -> (u (first_least u items) <= u i)%Z.
Proof.
  induction items as [|i [|j rest] IH]; [easy|intros _; split; [now left|intros ? [<-|[]]; simpl; lia]|]; intros _.
  destruct IH as [Member Least]; [easy|]. set (b := first_least u (j :: rest)) in *.
  change (first_least u (i :: j :: rest)) with (if (u i <=? u b)%Z then i else b).
  destruct (Z.leb_spec (u i) (u b)); (split; [now (left + right)|intros k [<-|?%Least]; lia]).
Qed.
Lemma mean_at_least_mono a b t : real (stake a) = real (stake b) -> (evidence a <= evidence b)%Z -> Q2R (mean_at_least a t) <= Q2R (mean_at_least b t).
Proof.
  intros Same Less; unfold mean_at_least. replace (stake b) with (stake a) by (apply eq_IZR; unfold real in Same; lra).
  destruct (0 <? stake a)%Z; [|lra]. apply Qle_Rle, Z.mul_le_mono_nonneg_r; cbn [Qnum]; lia.
Qed.
Lemma restart_paid d c : 0 < Q2R d <= Q2R (reserve c) ->
  restart d c = fresh d (Qred (reserve c - d)) (live c) (upper c) (lower c) (chosen c).
Proof. intros Funds; unfold restart. destruct (Qleb_spec d 0), (Qleb_spec d (reserve c)); rewrite ?Q2R_0 in *; easy || lra. Qed.
Lemma still_open eps c : closed eps c = false -> first_factors (live c) <> [] /\ Q2R eps < Q2R (upper c) - Q2R (lower c).
Proof.
  unfold closed, verdict_of, first_factors. destruct (hd [] (live c)) as [|e rest]; [easy|]. destruct Qle_bool; [|easy].
  destruct (Qleb_spec (upper c - lower c) eps); [easy|]; intros _; rewrite <- Q2R_minus; split; [|easy].
  intros None. apply (in_nil (a := fst e)); rewrite <- None; apply nodup_In; now left.
Qed.

Section Courses.
Context {told : setting} {hidden : world} (zeta : Q) (T : Q -> Z).

(* The mean of u at the end of a course. *)
Fixpoint expect (u : checker -> R) (rest : course) : R :=
  match rest with Finished c => u c | Play p go_on => E (play (played p) (detours p)) (fun seen => expect u (go_on seen)) end.
Lemma E_play g n : forall u, E (play g (repeat None n)) u = E (iid (episode g None) n) (fun es => u (map (Datatypes.pair None) es)).
Proof.
  induction n as [|n IH]; intros u; cbn [play repeat iid]; [now rewrite !E_ret|].
  rewrite !E_bind; apply E_ext; intros e. rewrite !E_bind, IH; apply E_ext; intros; now rewrite !E_ret.
Qed.

(* Half a stage may stop early. One that does not has seen n independent episodes. *)
Lemma half_bound (P : checker -> Prop) (I : list (list transition) -> checker -> Prop) good g planned stop sizes start next e e' :
  let fails c := expect (fun c => indicator (P c)) (next c) in
  (forall n, played (planned n) = g /\ detours (planned n) = repeat None n) -> 0 <= e ->
  I [] start -> (forall es c n new, I es c -> I (es ++ new) (check zeta T c (planned n) (map (Datatypes.pair None) new))) ->
  whp (iid (episode g None) (list_sum sizes)) e' good ->
  (forall es c, I es c -> stop c = true \/ length es = list_sum sizes /\ good es -> fails c <= e) ->
  expect (fun c => indicator (P c)) (half zeta T planned stop sizes start next) <= e + e'.
Proof.
  intros fails Plans Sign Start Step Good Done. set (u := fun c => indicator (P c)).
  assert (Most : forall rest, expect u rest <= 1) by (induction rest; cbn [expect]; [unfold u; indicators; lra|apply E_le; auto]).
  enough (From : forall rest es c, I es c -> (length es + list_sum rest = list_sum sizes)%nat ->
    expect u (half zeta T planned stop rest c next) <= e + 1 * Pr (iid (episode g None) (list_sum rest)) (fun more => ~ good (es ++ more))).
  { eapply Rle_trans; [now apply (From sizes [])|]. unfold whp in Good; cbn [app]; lra. }
  unfold Pr; induction rest as [|n rest IH]; intros es c Holds Length; cbn [half expect].
  - cbn [list_sum fold_right iid] in *. rewrite E_ret, app_nil_r. specialize (Most (next c)). indicators; [lra|].
    enough (fails c <= e) by (unfold fails, u in *; lra). apply (Done es c Holds); right; split; [lia|now apply NNPP].
  - change (list_sum (n :: rest)) with (n + list_sum rest)%nat in *.
    destruct (Plans n) as [-> ->]. rewrite E_play, E_iid_app, <- E_affine by auto. apply E_mono; auto; intros new [Size _]%possible_iid; auto.
    specialize (Step es c n new Holds). destruct (stop _) eqn:Stop.
    + eapply Rle_trans; [apply (Done _ _ Step); now left|]. rewrite <- E_affine by auto. apply E_ge; auto; intros; indicators; lra.
    + erewrite E_ext by (intros; now rewrite app_assoc). apply IH; [easy|rewrite app_length; lia].
Qed.

(* What rounds leave as it is, or move one way only. *)
Definition later (before after : checker) := thinned (live after) (live before) /\ share after = share before /\
  reserve after = reserve before /\ Q2R (upper after) <= Q2R (upper before) /\ Q2R (lower before) <= Q2R (lower after).
Lemma later_refl c : later c c.
Proof. repeat split; auto using thinned_refl; lra. Qed.
Lemma later_trans a b c : later a b -> later b c -> later a c.
Proof. intros (? & ? & ? & ? & ?) (? & ? & ? & ? & ?); repeat split; [eapply thinned_trans; eauto|congruence|congruence|lra..]. Qed.
Lemma later_check c p seen : later c (check zeta T c p seen).
Proof.
  repeat split; cbn [check live upper lower].
  - eapply thinned_trans; apply trim_thins.
  - destruct first_factors; cbn [new_upper]; [lra|rewrite Q2R_min; apply Rmin_l].
  - destruct first_factors; [lra|]. match goal with |- context [Qle_bool ?a ?b] => destruct (Qleb_spec a b) end; lra.
Qed.
Lemma trimmed_check c p seen : length (live c) = H -> trimmed (live (check zeta T c p seen)).
Proof. intros Length; apply trim_trimmed. rewrite <- Length; apply thinned_length, (later_check c p seen). Qed.
Lemma wealth_check c p seen h e : nats (wealth (check zeta T c p seen) h e) =
  nats (wealth c h e) + sum_over (fun one => nats (winnings (fee zeta) (pair_bet p h e) e (step_at h (snd one)))) seen.
Proof. cbn [check wealth]; unfold new_wealth, remember_nat, remember_pair. now rewrite !remember_id, nats_plus, total_tally, sum_over_map. Qed.

Definition guess i (e : list transition) := real (top i (first_observation e)).
Definition mean_guess i := E start (fun s => E (next_observation H s) (fun x => real (top i x))).
Lemma guesses_concentrate g i n r : (0 < n)%nat ->
  whp (iid (episode g None) n) (exp (-2 * INR n * (r * r))) (fun es => r * (sum_over (guess i) es - INR n * mean_guess i) <= INR n * (r * r)).
Proof.
  intros Some. eapply Rle_trans; [|apply (hoeffding_signed _ (proper_episode g None) (guess i) n r Some)].
  - apply Pr_mono; auto; intros es _ Far. replace (E _ (guess i)) with (mean_guess i).
    + apply lt_0_INR in Some. apply Rmult_le_reg_l with (INR n); [easy|].
      replace (INR n * (r * (_ - _))) with (r * (sum_over (guess i) es - INR n * mean_guess i)) by (unfold mean; field; lra). lra.
    + unfold episode; rewrite E_bind; apply E_ext; intros s. symmetry; apply (E_first_observation (act g None) H s (fun x => real (top i x))).
  - intros e _; rewrite <- real_0, <- real_ONE; split; apply real_le, top_range.
Qed.
End Courses.

Section Stage.
Context {told : setting} {hidden : world} (zeta eps delta : Q) (T : Q -> Z) (P : nat) (sizes : list nat) (Bounded : bounded).
Let A := accuracy zeta eps.
Let bet := stage_bet zeta eps.
Let d := stage_share delta P.
Let lam := real bet.
Let phi := real (fee zeta).
Let n := INR (list_sum sizes).
Hypotheses (Modest : (8 <= bet /\ 22 * bet <= ONE)%Z) (Fee : (0 <= 2 * fee zeta <= ONE)%Z) (Some : (0 < list_sum sizes)%nat)
  (Accuracy : (3 * INR H + 8) * lam + INR H * phi + Q2R zeta + 2 * real 1 <= Q2R A)
  (Thresholds : forall alpha, In alpha [pair_share d; upper_share d; lower_share d 1] -> nats (T alpha) <= n * lam ^ 2)
  (Strays : (INR P + 1) * exp (-2 * n * (lam * lam)) <= Q2R d).

Definition surveyed start es c := later start c /\ returns c = [] /\ (forall h e, nats (wealth c h e) = 0) /\
  (forall i, banked bet (map (fun e => ONE - top i (first_observation e))%Z es) (shortfall c i)) /\
  (es <> [] -> trimmed (live c) /\ (first_factors (live c) <> [] -> exists i, In i (first_factors (live c)) /\
     Q2R (upper c) <= 1 - Q2R (mean_at_least (shortfall c i) (T (upper_share (share c)))) + real 1 + Q2R zeta)).
Lemma survey_step start g es c m new : length (live start) = H -> surveyed start es c ->
  surveyed start (es ++ new) (check zeta T c (first_half zeta eps g m) (map (Datatypes.pair None) new)).
Proof.
  intros Length (Later & Returns & Wealth & Banked & _). set (next := check _ _ _ _ _).
  split; [eapply later_trans, later_check; easy|]. split; [easy|]. split; [|split; [|split]].
  - intros h e; unfold next; rewrite wealth_check, Wealth; cbn [first_half pair_bet].
    erewrite sum_over_ext by (intros; now rewrite no_winnings, nats_0). rewrite sum_over_const; lra.
  - intros i; cbn [next check shortfall]; unfold new_shortfall, remember_nat; rewrite remember_id, map_app, map_map.
    apply banked_settle; auto. intros X (e & <- & _)%in_map_iff; cbn [snd]. pose proof (top_range i (first_observation e)); lia.
  - apply trimmed_check. rewrite <- Length; apply thinned_length, Later.
  - set (bound i := mean_at_least (shortfall next i) (T (upper_share (share c)))).
    change (upper next) with (new_upper zeta c bound (first_factors (live next))). intros Alive.
    destruct (least_spec bound _ Alive) as [(i & First & Least) _]. exists i; split; [easy|].
    destruct (first_factors (live next)); [easy|]. cbn [new_upper]; autorewrite with q2r. eapply Rle_trans; [apply Rmin_r|].
    rewrite Least. replace (Q2R 1) with 1 by (unfold Q2R; simpl; lra). now right.
Qed.
Lemma survey_bound start es c : surveyed start es c -> share start = d -> length es = list_sum sizes -> first_factors (live c) <> [] ->
  n * Q2R (upper c) <= sum_over (guess (optimist c)) es + n * (3 * lam + real 1 + Q2R zeta).
Proof.
  intros ((_ & Share & _) & _ & _ & Banked & Bound) Fresh Length Alive. pose proof (lt_0_INR _ Some : 0 < n) as Many.
  destruct Bound as [_ (i & First & Upper)]; [intros ->; simpl in Length; lia|easy|]. rewrite Share, Fresh in Upper.
  apply (first_least_spec (fun i => evidence (shortfall c i)) _ Alive), (mean_at_least_mono _ _ (T (upper_share d))) in First; fold (optimist c) in *;
    [|now rewrite (proj1 (Banked _)), (proj1 (Banked i)), !map_length].
  pose proof (fun Pos => banked_bound bet Modest _ _ (T (upper_share d)) Pos (Banked (optimist c))) as Mean; cbv zeta in Mean.
  rewrite map_length, Length, sum_over_map in Mean; fold n lam in Mean. specialize (Mean ltac:(easy) ltac:(apply Thresholds; simpl; auto)).
  erewrite sum_over_ext in Mean by (intros; now rewrite real_minus, real_ONE). rewrite sum_over_minus, sum_over_const, Length in Mean.
  fold n in Mean; unfold guess; nra.
Qed.

Definition tested start g es c := later start c /\ trimmed (live c) /\
  (forall h e, sum_over (fun one => - (lam * phi + 2 * lam * lam) + - lam * real (residual e (step_at h one))) es <= nats (wealth c h e)) /\
  exists a, (returns c = [(g, a)] \/ returns c = [] /\ a = new_account) /\ banked bet (map (fun e => grid (earned e)) es) a /\
  (es <> [] -> (forall h e, In e (nth h (live c) []) -> nats (wealth c h e) <= nats (T (pair_share (share c)))) /\
     (first_factors (live c) <> [] -> Q2R (mean_at_least a (T (lower_share (share c) 1))) <= Q2R (lower c))).
Lemma test_step start g es c m new : length (live start) = H -> tested start g es c ->
  tested start g (es ++ new) (check zeta T c (second_half zeta eps g m) (map (Datatypes.pair None) new)).
Proof.
  intros Length (Later & _ & Wealth & a & Returns & Banked & _). set (p := second_half _ _ _ _).
  split; [eapply later_trans, later_check; easy|]. split; [apply trimmed_check; rewrite <- Length; apply thinned_length, Later|]. split.
  { intros h e; rewrite wealth_check, sum_over_app, sum_over_map. apply Rplus_le_compat; [easy|].
    apply sum_over_le; intros; now apply winnings_at_least. }
  set (a' := settle (even_wager zeta eps) (tally Z.eq_dec (map (fun e => grid (earned e)) new)) a).
  assert (Account : new_returns c p (map (Datatypes.pair None) new) = [(g, a')]).
  { unfold new_returns; cbn [p second_half lower_wager played]. rewrite (even_bet bet Modest : bet_of (even_wager zeta eps) = _), (proj2 (Z.eqb_neq _ _)) by lia.
    replace (own_returns _) with (map (fun e => grid (earned e)) new) by (clear; induction new; simpl; now f_equal).
    destruct Returns as [->|[-> ->]]; cbn [deposit]; [now destruct same_factors|easy]. }
  exists a'; split; [now left|split; [|intros _; split]].
  - rewrite map_app; apply banked_settle; auto. intros X (e & <- & _)%in_map_iff; apply grid_range.
  - intros h e Poor%(thinned_nth _ _ (proj1 (trim_thins _ _)))%spare_nth%Z.ltb_lt%IZR_lt. unfold nats; cbn [check wealth share Nat.add] in *; lra.
  - cbn [check live lower share]. rewrite Account; cbn [return_at_least p second_half played]. destruct same_factors; [|easy].
    destruct first_factors; [easy|]; intros _. match goal with |- context [Qle_bool ?a ?b] => destruct (Qleb_spec a b) end; lra.
Qed.
Lemma test_bound start f g es c : tested start g es c -> share start = d -> length es = list_sum sizes ->
  member f (live c) -> (forall h, (h < H)%nat -> nth h g O = f h) -> Forall (possible (episode g None)) es ->
  sum_over (guess (f O)) es - n * (INR H * (3 * lam + phi) + 3 * lam + real 1) <= n * Q2R (lower c).
Proof.
  intros ((_ & Share & _) & _ & Wealth & a & _ & Banked & Bounds) Fresh Length [_ Pairs] Plays Possible. pose proof (lt_0_INR _ Some : 0 < n) as Many.
  destruct Bounds as [Poor Lower]; [intros ->; simpl in Length; lia|]. rewrite Share, Fresh in *.
  assert (First : In (f O) (first_factors (live c))) by (apply first_factors_In; eexists; apply Pairs, Bounded).
  specialize (Lower ltac:(now destruct first_factors)).
  pose proof (fun Pos => banked_bound bet Modest _ _ (T (lower_share d 1)) Pos Banked) as Mean; cbv zeta in Mean.
  rewrite map_length, Length, sum_over_map in Mean; fold n lam in Mean. specialize (Mean ltac:(easy) ltac:(apply Thresholds; simpl; auto)).
  assert (Levels : sum_over (fun _ => - n * (3 * lam + phi)) (seq 0 H) <=
    sum_over (fun h => sum_over (fun e => real (residual (f h, f (S h)) (step_at h e))) es) (seq 0 H)).
  { apply sum_over_le; intros h [_ Pair%Pairs%Poor]%in_seq. specialize (Wealth h (f h, f (S h))). rewrite sum_over_affine, Length in Wealth; fold n in Wealth.
    pose proof (Thresholds (pair_share d) ltac:(now left)). apply Rmult_le_reg_l with lam; [|lra].
    pose proof (bet_positive bet Modest); unfold lam, real in *; lra. }
  rewrite sum_over_const, seq_length, sum_over_swap in Levels. rewrite Forall_forall in Possible.
  pose proof (sum_over_le _ _ es (fun e Seen => episode_telescopes Bounded f g Plays e (Possible e Seen))) as Sum; cbv beta in Sum.
  erewrite (sum_over_minus (fun e => real 1 + real (grid (earned e)))), (sum_over_ext (fun e => real 1 + _)) in Sum by (intros; now rewrite <- (Rmult_1_l (real (grid _)))).
  rewrite sum_over_affine, Length in Sum; fold n in Sum. unfold guess; nra.
Qed.

(* But for its share of delta, a stage closes the gap or loses a survivor. That share pays for Hoeffding's
   inequality, for each first factor and then for the optimist.
   claims: betting.progress *)
Theorem stage_progress (Bad : checker -> Prop) c next e : let start := restart d c in
  0 <= e -> 0 < Q2R d <= Q2R (reserve c) -> length (live c) = H -> (length (hd [] (live c)) <= P)%nat ->
  (forall after, later start after -> closed A after = true \/ trimmed (live after) /\ loses (live c) (live after) ->
     expect (fun c => indicator (Bad c)) (next after) <= e) ->
  expect (fun c => indicator (Bad c)) (stage zeta eps delta T P sizes c next) <= e + Q2R d.
Proof.
  intros start Sign Funds Length Few Done. set (stray := exp (-2 * n * (lam * lam))) in *. assert (Stray : 0 < stray) by apply exp_pos.
  assert (Positive : 0 < lam) by (pose proof (bet_positive bet Modest); unfold lam, real in *; lra). pose proof (lt_0_INR _ Some : 0 < n) as Many.
  pose proof (restart_paid d c Funds : start = _) as Start.
  unfold stage; fold d A start; clearbody start. set (g := route _ _).
  apply Rle_trans with (e + stray + INR (length (map fst (hd [] (live c)))) * stray); [|rewrite map_length; apply le_INR in Few; nra].
  eapply (half_bound zeta T Bad (surveyed start) _ g);
    [easy|lra| |intros; apply survey_step; [now subst start|easy]|apply whp_all; [auto|intros i _; apply (guesses_concentrate g i _ lam Some)]|].
  { split; [apply later_refl|subst start]. split; [easy|split; [intros; apply nats_0|split; [intros; apply banked_new|easy]]]. }
  clear g; intros es middle Surveyed Ended; pose proof (proj1 Surveyed) as Later. destruct (closed A middle) eqn:Open.
  { eapply Rle_trans; [apply Done; auto|lra]. }
  destruct Ended as [?|[Size Accurate]]; [easy|]. apply still_open in Open as [Alive _].
  pose proof (survey_bound _ _ _ Surveyed ltac:(now subst start) Size Alive) as Upper.
  destruct Surveyed as (_ & Returns & Wealth & _ & [Trimmed _]); [intros ->; simpl in Size; lia|].
  destruct (first_least_spec (fun i => evidence (shortfall middle i)) _ Alive) as [First _]; fold (optimist middle) in First.
  assert (Thin : thinned (live middle) (live c)) by (subst start; apply Later). pose proof (along_member _ _ Trimmed First) as Member.
  set (i := optimist middle) in *; set (g := route i _). assert (Listed : In i (map fst (hd [] (live c)))).
  { apply (in_map fst _ (i, _) (member_first _ _ (proj1 Bounded) (member_thinned _ _ _ Thin Member))). }
  specialize (Accurate i Listed); fold n in Accurate.
  eapply (half_bound zeta T Bad (tested middle g) (fun es => Forall (possible (episode g None)) es /\ n * (mean_guess i - lam) <= sum_over (guess i) es) g);
    [easy|easy| |intros; apply test_step; [apply Member|easy]| |].
  { split; [apply later_refl|]. split; [easy|split; [intros; rewrite Wealth; now right|]]. exists new_account; split; [auto|split; [apply banked_new|easy]]. }
  { eapply whp_mono; [auto|apply (guesses_concentrate g i _ (- lam) Some)|right; unfold stray, n; f_equal; ring|].
    fold n; intros more [_ ?]%possible_iid ?; auto. split; [easy|nra]. }
  intros more after Tested Ended; pose proof (proj1 Tested) as Since. apply Done; [now apply later_trans with middle|].
  destruct (same_layers (live after) (live middle)) as [Same|Changed].
  - left; destruct Ended as [?|(Long & Possible & Close)]; [easy|]. destruct (closed A after) eqn:Open; [easy|exfalso]. apply still_open in Open as [_ Gap].
    assert (Lower := test_bound middle (along i (live middle)) g more after Tested). rewrite Same in Lower.
    specialize (Lower ltac:(subst start; apply Later) Long Member ltac:(intros; apply route_nth; now rewrite (proj1 Member)) Possible); cbn [along] in Lower.
    assert (sum_over (guess i) es <= n * (mean_guess i + lam)) by (clear - Accurate Positive; nra).
    assert (n * Q2R (upper after) <= n * Q2R (upper middle)) by (apply Rmult_le_compat_l; [lra|apply Since]).
    apply (Rmult_lt_compat_l n) in Gap; [|easy]. pose proof (Rmult_le_compat_l n _ _ ltac:(lra) Accuracy). lra.
  - right; split; [apply Tested|]. destruct (change_loses _ _ (proj1 Since) Trimmed Changed) as (f & ? & ?). exists f; eauto using member_thinned.
Qed.
End Stage.
