(* The theorem of `backups`. While no test is rich, an accepted proposal is above V* at the right decoder's states. *)
From Coq Require Import Qround PreOmega.
From Lsvee Require Import Tie.Logarithm Martingales.Policies Backups.Tests.
Open Scope R_scope.

Lemma real_total {X} same (u : X -> Z) draws : real (total u (tally same draws)) = sum_over (fun x => real (u x)) draws.
Proof.
  assert (Scale : forall v, real v = 67108864 * nats v) by (unfold real, nats; intros; lra).
  rewrite Scale, total_tally. induction draws; cbn [sum_over]; rewrite ?(Scale (u _)); lra.
Qed.
Lemma Q2R_units z : Q2R (z # Z.to_pos ONE) = real z.
Proof. reflexivity. Qed.
Lemma ln2_positive : 0 < ln 2.
Proof. pose proof ln_lt_2; lra. Qed.
(* What the checker credits a step with is at most what a test with a larger shortfall and a larger goal wins. *)
Lemma credit_below b X m short goal : (0 <= b)%Z -> (0 <= X)%Z -> real X <= short -> real m <= goal <= 1 ->
  real (lg 0 (ONE + b * X / ONE) - lg 1 (ONE + divide_up (b * (ONE - m)) ONE)) * ln 2 <= ln (1 + real b * short) - ln (1 + real b * (1 - goal)).
Proof.
  intros Bet Sign Short Goal. assert (0 <= real b) by (rewrite <- real_0; now apply real_le).
  rewrite real_minus, Rmult_minus_distr_r. apply Rplus_le_compat; [apply lg_below|apply Ropp_le_contravar, lg_above].
  - enough (0 <= b * X / ONE)%Z by lia. apply Z.div_pos; [lia|easy].
  - pose proof (Z.mul_div_le (b * X) ONE eq_refl) as Floor%IZR_le. rewrite !mult_IZR in Floor. autorewrite with units.
    enough (real (b * X / ONE) <= real b * real X) by nra. unfold real; change (IZR ONE) with 67108864 in Floor; lra.
  - destruct (divide_up_spec (b * (ONE - m)) ONE eq_refl) as [Ceiling%IZR_le _]. rewrite !mult_IZR, minus_IZR in Ceiling. autorewrite with units.
    enough (real b * (1 - real m) <= real (divide_up (b * (ONE - m)) ONE)) by nra. unfold real; change (IZR ONE) with 67108864 in Ceiling; lra.
Qed.

Section Backups.
Context {told : setting} {hidden : world} {given : decoding} (eps delta : Q) (T : Q -> Z).
Hypothesis Bounded : bounded.
Lemma proper_requested m : proper (requested m).
Proof. destruct m; cbn [requested]; auto. Qed.

Theorem lower_bound first : high_enough T -> 0 < Q2R delta ->
  throughout requested (enter eps delta T) (new_books first) (Q2R delta / 3) (fun c => Q2R (value_at_least c) <= value_of (by_rules (best_rules c))).
Proof.
  intros High Delta choose n Proper. set (mu g := value_of (by_rules g)). assert (Sign : forall g, 0 <= mu g) by (intros; now apply value_within).
  set (capital c := holdings mu delta 1 (accounts c)). replace (Q2R delta / 3) with (capital (new_books first)) by (cbn; lra).
  apply (ville _ _ proper_requested (fun _ => True)); auto; [|cbn [new_books value_at_least]; rewrite Q2R_0; apply Sign].
  unfold capital; split; auto.
  - intros; left; now apply holdings_positive.
  - intros c [pi k|g w k|tables] _; cbn [enter accounts]; try (rewrite E_const by apply proper_requested; lra).
    apply deposit_fair; auto using proper_requested. intros a; apply settle_fair; auto; [intros; apply grid_range|now apply mean_earned].
  - intros c [pi k|g w k|tables] seen _ _ Before; cbn [enter accounts value_at_least best_rules]; try easy.
    destruct Qle_bool; [now apply (return_at_least_true mu)|easy].
Qed.

Context (right : nat -> nat) (q : nat -> BinNums.N -> nat -> R) (states : nat -> nat -> list BinNums.N) (constant : R).
Hypothesis Decodes : forall eta, (right eta < decoders)%nat /\
  forall s x a, occurs eta s x -> (a < K)%nat -> backup (Vstar eta) s x a = q eta (latent (right eta) (Some x)) a.
Hypothesis Ends : forall eta s x a, occurs eta s x -> states_of x = None -> (a < K)%nat ->
  backup (Vstar eta) s x a = INR (S eta) * constant /\ forall r s', possible (respond s x a) (r, s') -> Q2R r = constant.
Hypothesis Listed : forall eta d, (d < decoders)%nat ->
  forall own s x, occurs own s x -> serves own eta = true -> own = eta \/ (1 < decoders)%nat ->
    states_of x <> None -> In (latent d (Some x)) (states eta d).
Hypothesis Share : 0 < Q2R (bin_share eps delta) < 1.
Notation v := (v right q).

(** * The steps in the books can occur, and where one ends its episode early, the shift has been seen *)

Definition covers (shift : Z) := constant <= 1 -> constant <= real shift.
Definition genuine (shift : Z) (t : link) :=
  (its_level t = H /\ here t = None \/ exists s x, here t = Some x /\ occurs (its_level t) s x /\ states_of x <> None) /\
  forall d, (0 < its_level t)%nat -> latent d (there t) = 0%N -> covers shift.
Lemma genuine_mono a b t : (a <= b)%Z -> genuine a t -> genuine b t.
Proof. intros More%real_le [? Covers]; split; [easy|]. intros d ? ? ?. specialize (Covers d); unfold covers in Covers; intuition lra. Qed.
Lemma rest_genuine pi eta : forall past s sum e, reachable eta s sum -> possible (roam pi eta past s) e ->
  Forall (genuine (shift_of e)) (links_from eta e) /\ forall d, (0 < eta)%nat -> latent d (first_observation e) = 0%N -> covers (shift_of e).
Proof.
  induction eta as [|eta IH]; intros past s sum e Reach; [split; [constructor|lia]|].
  intros (x & r & s' & rest & Seen & Move & Rest & ->)%possible_roam. assert (Occurs : occurs eta s x) by now exists sum.
  cbn [links_from shift_of first_observation latent]. destruct (states_of x) eqn:Going.
  - eapply IH in Rest as [Later Next]; [|eapply at_next; eauto]. split; [|easy]. constructor; [|easy].
    split; [|easy]. right; exists s, x; cbn [here its_level]; now rewrite Going.
  - split; [constructor|]. intros _ _ _. apply (Ends eta) in Move; eauto. unfold covers; rewrite <- Move; apply rounded_up_covers.
Qed.
Lemma episode_genuine pi e : possible (episode_of pi) e -> Forall (genuine (shift_of e)) (links_of e).
Proof.
  intros (s & Start%at_start & Roam)%possible_bind; auto. eapply rest_genuine in Roam as [Later Next]; eauto.
  constructor; [split; [now left|]|]; easy.
Qed.
Definition honest (c : books) := (0 <= shift c)%Z /\ Forall (genuine (shift c)) (links c).
Lemma stays_honest c m seen : honest c -> possible (requested m) seen -> honest (enter eps delta T c m seen).
Proof.
  intros Honest Seen. assert (Each : Forall (fun e => Forall (genuine (shift_of e)) (links_of e)) seen).
  { destruct m; cbn [requested] in Seen; [| |now apply possible_ret in Seen as <-];
      (apply possible_iid in Seen as [_ Seen]; [|auto]); eapply Forall_impl, Seen; apply episode_genuine. }
  enough (honest (enter eps delta T c (Exploring (fun _ _ => O) 0) seen)) by now destruct m.
  clear Seen; unfold honest; cbn [enter links shift]. induction Each as [|e seen New _ [Sign Old]]; [easy|]. cbn [flat_map fold_right].
  split; [lia|]. rewrite <- app_assoc; apply Forall_app; split; [eapply Forall_impl, New|eapply Forall_impl, Old]; intros t; apply genuine_mono; lia.
Qed.

(** * An accepted proposal *)

Lemma needed_enough : ln (/ Q2R (bin_share eps delta)) <= real (needed eps delta) * ln 2.
Proof.
  apply lg_above; split; [rewrite <- Rinv_1; apply Rinv_le_contravar; lra|].
  pose proof (Qle_ceiling (inject_Z ONE / bin_share eps delta)) as Above%Qle_Rle. rewrite Q2R_quotient, !Q2R_inject in Above.
  unfold real; change (IZR ONE) with 67108864 in Above; lra.
Qed.

Section Accepted.
Context (c : books) (tables : nat -> proposal) (Honest : honest c) (Accepts : accepts eps delta c tables = true).
Hypothesis Poor : forall i, In i (tests eps right q states) -> log_wealth right q i c < ln (/ Q2R (bin_share eps delta)).

Definition optimistic (n : nat) := forall z, ((0 < n)%nat -> z = 0%N -> covers (shift c)) -> v n z <= real (hope (shift c) tables n (right (pred n)) z).
(* Every bin of the cell that has a step is some test's. *)
Definition tested eta cell goal := forall b splitter part t, In b (bets eps) -> (splitter < decoders)%nat -> genuine (shift c) t ->
  serves (its_level t) eta = true -> in_bin cell splitter part t = true ->
  exists bin, In (Build_test eta cell goal bin b) (tests eps right q states) /\ forall t, in_bin cell (fst bin) (snd bin) t = in_bin cell splitter part t.

Lemma entry_true eta cell goal : (eta <= H)%nat -> optimistic eta -> tested eta cell goal -> goal <= 1 -> goal <= real (entry_at (tables eta) cell).
Proof.
  intros Level Ahead Tested Goal. unfold entry_at. destruct find as [w|] eqn:Found; [|now rewrite real_ONE].
  apply find_some in Found as [Given Cell]. destruct same_cell as [<-|]; [clear Cell|easy].
  unfold accepts in Accepts; rewrite forallb_forall in Accepts. specialize (Accepts eta ltac:(apply in_seq; lia)).
  apply andb_prop in Accepts as [Splitter%Nat.ltb_lt All]. rewrite forallb_forall in All.
  destruct (Bool.orb_prop _ _ (All w Given)) as [->%Z.eqb_eq|Proved]; [now rewrite real_ONE|]. clear All.
  apply andb_prop in Proved as [(b & Bet & Is%Z.eqb_eq)%existsb_exists Rich]. rewrite Is, forallb_forall in Rich.
  specialize (Rich (right (pred eta)) ltac:(apply in_seq; pose proof (proj1 (Decodes (pred eta))); lia)).
  apply Z.leb_le, real_le in Rich. rewrite real_total, sum_over_map in Rich. apply (Rmult_le_compat_r (ln 2)) in Rich; [|left; apply ln2_positive].
  apply (Rle_trans _ _ _ needed_enough) in Rich. apply Rnot_lt_le; intros Low. destruct Honest as [_ Genuine].
  set (bin := filter (in_bin _ _ _) _) in Rich. assert (exists t, In t bin) as (t & [[Logged Serves]%filter_In Member]%filter_In).
  { destruct bin as [|t ?]; [exfalso|exists t; now left]. cbn [sum_over] in Rich. rewrite ln_Rinv in Rich by easy.
    pose proof (ln_increasing _ 1 (proj1 Share) (proj2 Share)); rewrite ln_1 in *; lra. }
  destruct (Tested b _ _ t Bet Splitter (proj1 (Forall_forall _ _) Genuine t Logged) Serves Member) as (own & Test%Poor & Same).
  apply (Rlt_not_le _ _ Test), (Rle_trans _ _ _ Rich). unfold log_wealth, bin. clear Logged Serves Member Test Rich bin t.
  induction Genuine as [|t steps [_ Ended] _ IH]; cbn [filter sum_over]; [lra|]. unfold term at 1, counts_in; cbn [level_of cell_of bin_of bet Tests.goal].
  rewrite Same. destruct serves eqn:Serves; cbn [filter andb]; [destruct in_bin|]; cbn [sum_over]; try lra.
  rewrite Rmult_plus_distr_r; apply Rplus_le_compat; [|easy]. apply credit_below; [eapply bets_positive; eauto|lia| |lra].
  unfold short; autorewrite with units. apply Rplus_le_compat_l, Ropp_le_contravar, Rle_min_compat_l, Rplus_le_compat_l, Ahead.
  intros ?; apply Ended. apply serves_cases in Serves; lia.
Qed.

Lemma level_tested eta z : appears right eta z -> z <> 0%N -> tested eta (right eta, z, argmax K (q eta z)) (v (S eta) z).
Proof.
  intros (s0 & x0 & Occurs0 & State0) Alive. pose proof (occurs_level _ _ _ Occurs0) as Level. pose proof (proj1 (Decodes eta)) as Right.
  intros b splitter part t Bet Splitter [[[Start _]|(s & x & Here & Occurs & Going)] _] Serves (_ & State & Part)%in_bin_spec.
  { apply serves_cases in Serves; lia. }
  rewrite Here in *. assert (Test : forall bin, In bin (bins right states eta) -> In (level_test right q eta z bin b) (tests eps right q states)).
  { intros bin ?; apply in_tests; exists b; split; [easy|right]. exists eta, z, bin; repeat split; auto.
    rewrite <- State0 in *. apply (Listed eta _ Right eta s0); auto; [unfold serves; now rewrite Nat.eqb_refl|].
    cbn [latent] in Alive; now destruct (states_of x0). }
  destruct (classic (part = 0%N \/ splitter = right eta)) as [Whole|Split].
  - exists whole_bin; split; [apply Test; now left|]. intros u; apply Bool.eq_true_iff_eq; rewrite !in_bin_spec; cbn [whole_bin snd]. intuition congruence.
  - exists (splitter, part); split; [|easy]. apply Test; right. apply in_flat_map; exists splitter; split; [apply in_in_remove; [tauto|apply in_seq; lia]|].
    apply in_map. destruct Part as [?| <-]; [tauto|]. eapply Listed; eauto; lia.
Qed.
Lemma start_tested : tested H (O, 0%N, O) optimum.
Proof.
  intros b splitter part t Bet _ [[[_ Here]|(s & x & _ & Level%occurs_level & _)] _] Serves%serves_cases (_ & _ & Part)%in_bin_spec; [|lia].
  exists whole_bin; split; [apply in_tests; eauto|]. rewrite Here in Part. replace part with 0%N by now destruct Part. easy.
Qed.

Lemma all_optimistic n : (n <= H)%nat -> optimistic n.
Proof.
  induction n as [|eta IH]; intros Level z Ended; [cbn [Tests.v hope]; rewrite real_0; lra|].
  cbn [hope pred]; unfold remember_nat; rewrite !remember_id. pose proof (v_range right q Bounded Decodes (S eta) z) as Range.
  destruct (argmax_spec K (q eta z) ltac:(apply Bounded)) as [Valid _]. destruct (N.eqb_spec z 0) as [->|Alive].
  - rewrite real_min, real_ONE; apply Rmin_glb; [easy|].
    replace (real (_ * _)) with (INR (S eta) * real (shift c)) by (unfold real; rewrite mult_IZR, <- INR_IZR_INZ; lra).
    assert (1 <= INR (S eta)) by (apply (le_INR 1); lia). destruct Honest as [Sign%real_le _]; rewrite real_0 in Sign.
    destruct (classic (appears right eta 0%N)) as [(s & x & Occurs & State)|Absent]; [|rewrite v_absent by easy; nra].
    assert (Over : states_of x = None) by (cbn [latent] in State; now destruct states_of).
    assert (Left : v (S eta) 0%N = INR (S eta) * constant).
    { rewrite <- State, (v_occurs right q Bounded Decodes eta s) by easy.
      destruct (argmax_spec K (backup (Vstar eta) s x) ltac:(apply Bounded)) as [? <-]. now apply Ends. }
    specialize (Ended ltac:(lia) eq_refl ltac:(nra)); nra.
  - destruct (classic (appears right eta z)) as [Appears|Absent].
    2:{ rewrite v_absent, <- real_0 by easy. apply real_le. induction (seq 0 K); cbn [fold_right]; lia. }
    eapply Rle_trans; [apply (entry_true eta); [lia|apply IH; lia|now apply level_tested|easy]|]. apply real_le.
    assert (Among : In (argmax K (q eta z)) (seq 0 K)) by (apply in_seq; lia).
    induction (seq 0 K) as [|a rest More]; [easy|]. cbn [fold_right]. destruct Among as [->|?%More]; lia.
Qed.
Theorem proposal_true : optimum <= real (entry_at (tables H) (O, 0%N, O)).
Proof. apply entry_true; auto using all_optimistic, start_tested, optimum_at_most_1. Qed.
End Accepted.

Lemma upper_stays_true c m seen : honest c /\ optimum <= Q2R (optimum_at_most c) -> possible (requested m) seen ->
  let next := enter eps delta T c m seen in
  (forall i, In i (tests eps right q states) -> log_wealth right q i next < ln (/ Q2R (bin_share eps delta))) ->
  honest next /\ optimum <= Q2R (optimum_at_most next).
Proof.
  intros [Honest Before] Seen next Poor. split; [now apply stays_honest|]. destruct m; try easy. apply possible_ret in Seen as <-.
  cbn [next enter optimum_at_most]. destruct accepts eqn:Accepts; [|easy]. rewrite Q2R_min, Q2R_units. apply Rmin_glb; [easy|]. now apply (proposal_true c).
Qed.
End Backups.

Theorem backups_lower_bound_proved : backups_lower_bound.
Proof. intros told hidden given eps delta T first; now intros; apply lower_bound. Qed.

Theorem backups_sound_proved : backups_sound.
Proof.
  intros told hidden given eps delta T first Bounded High Eps Delta ([constant Ends] & [states Few] & right & [q Decodes] & Pooling) choose n Proper.
  assert (Runs := proper_adaptively _ (enter eps delta T) proper_requested choose n Proper [] (new_books first)).
  pose proof (count_tests eps right q states Decodes (fun eta d Valid => proj1 (Few eta d Valid))) as Count%IZR_le. rewrite <- INR_IZR_INZ in Count.
  assert (Some_ : 1 <= INR (length (tests eps right q states))).
  { assert (Test : In (start_test ONE) (tests eps right q states)); [|apply (le_INR 1); destruct tests; [easy|simpl; lia]].
    apply in_tests; exists ONE; split; [|now left]. apply filter_In; split; [apply (in_map (fun k => 2 ^ Z.of_nat k)%Z _ 26%nat), in_seq; lia|].
    apply Qle_bool_iff, Rle_Qle; rewrite Q2R_mult, Q2R_inject; unfold ONE; lra. }
  assert (Spent : Q2R (bin_share eps delta) * IZR (test_count eps) = 3 / 5 * Q2R delta)
    by (unfold bin_share; rewrite Q2R_quotient, Q2R_mult, Q2R_fraction, Q2R_inject; field; lra).
  assert (Share : 0 < Q2R (bin_share eps delta) < 1) by nra.
  eapply whp_mono; [easy|apply whp_and; [easy| |now apply lower_bound]|..].
  - apply (test_martingales _ _ proper_requested (tests eps right q states) (log_wealth right q) (Q2R (bin_share eps delta))); auto.
    intros; now apply (move_is_fair eps right q states).
  - nra.
  - intros later Possible [Poor Lower]. apply Forall_and; [|easy].
    eapply kept_along with (good := fun c => forall i, In i (tests eps right q states) -> log_wealth right q i c < ln (/ Q2R (bin_share eps delta)))
      (holds := fun c => honest constant c /\ optimum <= Q2R (optimum_at_most c)) in Possible as Kept;
      [eapply Forall_impl; [|exact Kept]|apply proper_requested|easy|eapply (upper_stays_true eps delta T Bounded right q states constant)|..]; cbv beta; auto.
    + tauto.
    + intros eta d Valid; now apply Few.
    + split; [split; [easy|constructor]|]. cbn [new_books optimum_at_most]; rewrite Q2R_1; now apply optimum_at_most_1.
    + apply Forall_forall; intros c Visited i Test. now apply (proj1 (Forall_forall _ _) (Poor i Test)).
Qed.
