(* The tests of `backups`, which only the proof can compute. Each bets, on one bin of the right decoder at an optimal
   action, that r + V*(x') falls short of its mean. None of them depends on any proposal. *)
From Lsvee Require Export Backups.Logarithm Martingales.Episodes.
Open Scope R_scope.

Lemma rounded_up_covers r : 0 <= real (rounded_up r) /\ (Q2R r <= 1 -> Q2R r <= real (rounded_up r)).
Proof.
  unfold rounded_up; split; [rewrite <- real_0; apply real_le; pose proof (grid_range (1 - r)); lia|].
  pose proof (grid_below (1 - r)) as Below. rewrite Q2R_minus, Q2R_1 in Below. autorewrite with units; lra.
Qed.
Lemma ratio_fair {A} (d : distribution A) X bet goal : proper d -> 0 <= bet -> goal <= 1 -> (forall a, 0 <= X a) -> E d X <= 1 - goal ->
  E d (fun a => exp (ln (1 + bet * X a) - ln (1 + bet * (1 - goal)))) <= 1.
Proof.
  intros Proper Bet Goal Sign Mean. assert (0 < 1 + bet * (1 - goal)) by nra.
  rewrite (E_ext _ _ (fun a => / (1 + bet * (1 - goal)) * (1 + bet * X a))), E_mult, E_affine; auto.
  - rewrite Rmult_comm; apply quotient_le; nra.
  - intros a; specialize (Sign a). unfold Rminus at 1; rewrite exp_plus, exp_Ropp, !exp_ln by nra; lra.
Qed.
Lemma length_flat_map {X Y} (u : X -> list Y) l n : (forall x, In x l -> length (u x) <= n)%nat -> (length (flat_map u l) <= length l * n)%nat.
Proof. induction l as [|x l IH]; intros Short; cbn [flat_map length]; [easy|]. rewrite app_length. apply Nat.add_le_mono; auto with datatypes. Qed.
Lemma sum_over_app {X} (u : X -> R) l m : sum_over u (l ++ m) = sum_over u l + sum_over u m.
Proof. induction l; simpl; lra. Qed.

Record test := { level_of : nat; cell_of : nat * BinNums.N * nat; goal : R; bin_of : nat * BinNums.N; bet : Z }.

Section Tests.
Context {told : setting} {hidden : world} {given : decoding} (eps : Q).
Context (right : nat -> nat) (q : nat -> BinNums.N -> nat -> R) (states : nat -> nat -> list BinNums.N).
Hypothesis Bounded : bounded.
Hypothesis Decodes : forall eta, (right eta < decoders)%nat /\
  forall s x a, occurs eta s x -> (a < K)%nat -> backup (Vstar eta) s x a = q eta (latent (right eta) (Some x)) a.
Hypothesis Pooling : pooled = true -> stationary (right O) /\ forall eta, right eta = right O.

(* V* with n actions left, by the right decoder's state. It is 0 at a state that cannot occur there. *)
Definition appears eta z := exists s x, occurs eta s x /\ latent (right eta) (Some x) = z.
Definition v (n : nat) z : R := match n with O => 0 | S eta => indicator (appears eta z) * best K (q eta z) end.
Lemma v_occurs eta s x : occurs eta s x -> v (S eta) (latent (right eta) (Some x)) = best K (backup (Vstar eta) s x).
Proof.
  intros Occurs; unfold v. destruct (indicator_cases (appears eta (latent (right eta) (Some x)))) as [[_ ->]|[[] _]]; [|now exists s, x].
  assert (Pos : (0 < K)%nat) by apply Bounded. rewrite Rmult_1_l.
  apply Rle_antisym; rewrite <- (proj2 (argmax_spec K _ Pos)) at 1;
    [rewrite <- (proj2 (Decodes eta) s)|rewrite (proj2 (Decodes eta) s)]; auto; try apply best_ge; now apply argmax_spec.
Qed.
Lemma v_reached eta s sum x : reachable (S eta) s sum -> possible (emit s) x -> 0 <= v (S eta) (latent (right eta) (Some x)) <= 1 - sum.
Proof. intros; rewrite (v_occurs eta s) by now exists sum. apply best_within; [apply Bounded|]. intros; now apply Qstar_range. Qed.
Lemma v_absent eta z : ~ appears eta z -> v (S eta) z = 0.
Proof. clear; unfold v; indicators; [easy|lra]. Qed.
Lemma v_range n z : 0 <= v n z <= 1.
Proof.
  destruct n as [|eta]; [simpl; lra|]. destruct (classic (appears eta z)) as [(s & x & (sum & Reach & Seen) & <-)| ->%v_absent]; [|lra].
  pose proof (v_reached _ _ _ _ Reach Seen). pose proof (earned_nonnegative Bounded _ _ _ Reach). lra.
Qed.

(* What a step falls short of 1, when it is scored for the level eta. *)
Definition short (eta : nat) (r : Z) (y : option observation) := 1 - Rmin 1 (real r + v eta (latent (right (pred eta)) y)).
Lemma short_range eta r y : 0 <= short eta (rounded_up r) y <= 1.
Proof.
  pose proof (rounded_up_covers r); pose proof (v_range eta (latent (right (pred eta)) y)). unfold short, Rmin; destruct Rle_dec; lra.
Qed.
Lemma mean_short eta s sum r : reachable eta s sum -> Q2R r <= sum -> E (next_observation eta s) (short eta (rounded_up r)) <= 1 - (Q2R r + Vstar eta s).
Proof.
  intros Reach Paid. pose proof (Vstar_range Bounded _ _ _ Reach) as Range. destruct (rounded_up_covers r) as [_ Up]. specialize (Up ltac:(lra)).
  destruct eta as [|eta]; cbn [next_observation]; [rewrite E_ret; unfold short, Rmin; cbn [v Vstar] in *; destruct Rle_dec; lra|].
  apply Rle_trans with (E (emit s) (fun x => 1 - Q2R r + -1 * best K (backup (Vstar eta) s x))); [|rewrite E_affine by auto; cbn [Vstar]; lra].
  rewrite E_bind; apply E_mono; auto; intros x Seen. rewrite E_ret, <- v_occurs by now exists sum.
  pose proof (v_reached _ _ _ _ Reach Seen). unfold short, Rmin; cbn [pred]; destruct Rle_dec; lra.
Qed.
(* The law of a step's reward and next observation. *)
Definition onward own s x a := bind (respond s x a) (fun m => bind (next_observation own (snd m)) (fun y => ret (fst m, y))).
Lemma E_onward own s x a u : E (onward own s x a) u = E (respond s x a) (fun '(r, s') => E (next_observation own s') (fun y => u (r, y))).
Proof. unfold onward; rewrite E_bind; apply E_ext; intros [r s']. rewrite E_bind; apply E_ext; intros; apply E_ret. Qed.
Lemma proper_onward own s x a : proper (onward own s x a).
Proof. unfold onward; auto. Qed.
Hint Resolve proper_onward : core.
Definition lost eta (m : Q * option observation) := short eta (rounded_up (fst m)) (snd m).
Lemma bellman eta s x a : occurs eta s x -> (a < K)%nat -> E (onward eta s x a) (lost eta) <= 1 - q eta (latent (right eta) (Some x)) a.
Proof.
  intros Occurs Valid. rewrite <- (proj2 (Decodes eta) s) by easy. destruct Occurs as (sum & Reach & Seen).
  unfold backup; rewrite E_onward, <- (E_const (respond s x a) 1), <- E_minus by auto. apply E_mono; auto; intros [r s'] Move.
  apply (mean_short eta s' (sum + Q2R r) r); [eapply at_next; eauto|]. pose proof (earned_nonnegative Bounded _ _ _ Reach); lra.
Qed.
Lemma serves_cases own eta : serves own eta = true -> own = eta \/ pooled = true /\ (0 < own < H /\ eta < H)%nat.
Proof. clear; unfold serves. rewrite Bool.orb_true_iff, !Bool.andb_true_iff, Nat.eqb_eq, !Nat.ltb_lt; tauto. Qed.
(* A step of another level has the law of one at which its state occurs on this level. *)
Lemma served_mean own eta s x a : let z := latent (right eta) (Some x) in
  occurs own s x -> states_of x <> None -> serves own eta = true -> appears eta z -> (a < K)%nat ->
  E (onward own s x a) (lost eta) <= 1 - q eta z a.
Proof.
  intros z Occurs Going [->|(Pool & Own & _)]%serves_cases (s' & x' & Occurs' & Same) Valid; [now apply bellman|].
  rewrite <- Same; eapply Rle_trans; [apply Req_le|now apply (bellman eta s')]. destruct (Pooling Pool) as [Law One].
  unfold z in Same; rewrite (One eta) in Same. destruct (Law _ _ _ _ _ _ a Occurs Occurs' Going (eq_sym Same) Valid) as [Reward Joint].
  rewrite !E_onward; unfold lost, short; cbn [fst snd]. destruct eta as [|eta].
  - etransitivity; [|etransitivity; [apply (Reward (fun r => 1 - Rmin 1 (real (rounded_up r) + 0)))|symmetry]];
      apply E_ext; intros [r ?]; cbn [v]; now apply E_const.
  - destruct own as [|own]; [lia|]. rewrite (One (pred _)).
    etransitivity; [|etransitivity; [apply (Joint ltac:(lia) ltac:(lia) (fun r z => 1 - Rmin 1 (real (rounded_up r) + v (S eta) z)))|symmetry]];
      apply E_ext; intros [r ?]; cbn [next_observation]; rewrite E_bind; apply E_ext; intros; now rewrite E_ret.
Qed.

(** * The tests *)

Definition whole_bin := (O, 0%N).
Definition bins eta := whole_bin :: flat_map (fun d => map (fun z => (d, z)) (states eta d)) (remove Nat.eq_dec (right eta) (seq 0 decoders)).
Definition start_test := Build_test H (O, 0%N, O) optimum whole_bin.
Definition level_test eta z := Build_test eta (right eta, z, argmax K (q eta z)) (v (S eta) z).
Definition tests := flat_map (fun b => start_test b ::
  flat_map (fun eta => flat_map (fun z => map (fun bin => level_test eta z bin b) (bins eta)) (states eta (right eta))) (seq 0 H)) (bets eps).
Lemma in_tests i : In i tests <-> exists b, In b (bets eps) /\ (i = start_test b \/
  exists eta z bin, (eta < H)%nat /\ In z (states eta (right eta)) /\ In bin (bins eta) /\ i = level_test eta z bin b).
Proof.
  clear; unfold tests; rewrite in_flat_map; split; intros (b & Bet & Kind); exists b; (split; [easy|]).
  - destruct Kind as [<-|(eta & ?%in_seq & (z & ? & (bin & <- & ?)%in_map_iff)%in_flat_map)%in_flat_map]; [auto|].
    right; exists eta, z, bin; repeat split; auto; lia.
  - destruct Kind as [->|(eta & z & bin & ? & ? & ? & ->)]; [now left|right].
    apply in_flat_map; exists eta; split; [apply in_seq; lia|]. apply in_flat_map; exists z; split; [easy|]. apply in_map_iff; eauto.
Qed.
Lemma count_tests : (forall eta d, d < decoders -> length (states eta d) <= most_states)%nat -> (Z.of_nat (length tests) <= test_count eps)%Z.
Proof.
  intros Few. enough (length tests <= length (bets eps) * S (length (seq 0 H) * (most_states * S ((decoders - 1) * most_states))))%nat as Count.
  { destruct (Decodes O) as [? _]. rewrite seq_length in Count. apply inj_le in Count. unfold test_count.
    repeat rewrite ?Nat2Z.inj_mul, ?Nat2Z.inj_succ in Count. rewrite Nat2Z.inj_sub in Count by lia. lia. }
  apply length_flat_map; intros b _. apply le_n_S, length_flat_map; intros eta _. destruct (Decodes eta) as [Right _].
  etransitivity; [apply length_flat_map|apply Nat.mul_le_mono_r, Few, Right]. intros z _; rewrite map_length; apply le_n_S.
  etransitivity; [apply length_flat_map|apply Nat.mul_le_mono_r].
  - intros d [?%in_seq _]%in_remove. rewrite map_length; apply Few; lia.
  - pose proof (remove_length_lt Nat.eq_dec (seq 0 decoders) (right eta) ltac:(apply in_seq; lia)) as Less. rewrite seq_length in Less; lia.
Qed.
Lemma bets_positive b : In b (bets eps) -> (0 <= b)%Z.
Proof. clear; intros [(k & <- & _)%in_map_iff _]%filter_In; lia. Qed.

Definition counts_in (i : test) (t : link) := (serves (its_level t) (level_of i) && in_bin (cell_of i) (fst (bin_of i)) (snd (bin_of i)) t)%bool.
Definition log_ratio eta b goal (t : link) := ln (1 + real b * short eta (paid t) (there t)) - ln (1 + real b * (1 - goal)).
Definition term (i : test) (t : link) : R := if counts_in i t then log_ratio (level_of i) (bet i) (goal i) t else 0.
Definition log_wealth (i : test) (c : books) := sum_over (term i) (links c).

Lemma in_bin_spec d z a splitter part t : in_bin (d, z, a) splitter part t = true <->
  taken t = a /\ latent d (here t) = z /\ (part = 0%N \/ latent splitter (here t) = part).
Proof.
  clear; unfold in_bin. destruct (Nat.eqb_spec (taken t) a); [|easy]. rewrite Bool.andb_true_iff, Bool.orb_true_iff, !N.eqb_eq; tauto.
Qed.
Lemma occurs_level eta s x : occurs eta s x -> (eta < H)%nat.
Proof. clear; now intros (sum & ?%reachable_level & _). Qed.

(* Whether a step counts is settled before its reward and the next observation are drawn. *)
Lemma step_is_fair i own s x a : In i tests -> occurs own s x -> states_of x <> None -> (a < K)%nat ->
  E (onward own s x a) (fun m => exp (term i (Build_link own (Some x) a (rounded_up (fst m)) (snd m)))) <= 1.
Proof.
  intros (b & Bet%bets_positive%real_le & Kind)%in_tests Occurs Going Valid. rewrite real_0 in Bet. unfold term.
  destruct (counts_in i (Build_link own (Some x) a 0 None)) eqn:Counts; pose proof Counts as Same;
    unfold counts_in, in_bin in Same |- *; cbn [its_level here taken] in Same |- *; rewrite Same; [|rewrite E_const, exp_0 by auto; lra].
  clear Same; apply andb_prop in Counts as [Serves Bin]. destruct Kind as [->|(eta & z & bin & _ & _ & _ & ->)].
  { apply serves_cases in Serves; apply occurs_level in Occurs; cbn in Serves; lia. }
  apply in_bin_spec in Bin as (Best & State & _); cbn [taken here its_level level_test level_of] in Best, State, Serves.
  apply (ratio_fair _ (lost eta)); auto; [apply v_range|intros; apply short_range|]. cbn [level_test goal].
  destruct (classic (appears eta z)) as [Appears| ->%v_absent]; [|apply E_le; auto; intros m _; rewrite Rminus_0_r; apply short_range].
  eapply Rle_trans; [apply served_mean; auto; now rewrite State|]. rewrite State, Best, (proj2 (argmax_spec K _ ltac:(apply Bounded))).
  unfold v; indicators; [lra|easy].
Qed.
Lemma start_is_fair i : In i tests -> E (bind start (next_observation H)) (fun y => exp (term i (Build_link H None 0 0 y))) <= 1.
Proof.
  intros (b & Bet%bets_positive%real_le & Kind)%in_tests. rewrite real_0 in Bet. unfold term.
  destruct (counts_in i (Build_link H None 0 0 None)) eqn:Counts; pose proof Counts as Same;
    unfold counts_in, in_bin in Same |- *; cbn [its_level here taken] in Same |- *; rewrite Same; [|rewrite E_const, exp_0 by auto; lra].
  clear Same; apply andb_prop in Counts as [Serves%serves_cases _]. destruct Kind as [->|(eta & z & bin & ? & _ & _ & ->)]; [|cbn in Serves; lia].
  apply (ratio_fair _ (short H (rounded_up 0))); auto; [now apply optimum_at_most_1|intros; apply short_range|]. cbn [start_test goal].
  unfold optimum; rewrite E_bind, <- (E_const start 1), <- E_minus by auto. apply E_mono; auto; intros s Start%at_start.
  eapply Rle_trans; [eapply mean_short; eauto|]; rewrite Q2R_0; lra.
Qed.

(* A step's bet is settled by the first observation of the rest, so the induction carries a weight on that. *)
Lemma rest_is_fair i pi eta : In i tests -> forall past s sum w, reachable eta s sum -> (forall y, 0 <= w y) ->
  E (roam pi eta past s) (fun e => w (first_observation e) * exp (sum_over (term i) (links_from eta e))) <= E (next_observation eta s) w.
Proof.
  intros Test; induction eta as [|eta IH]; intros past s sum w Reach Sign; [simpl; rewrite exp_0; lra|].
  cbn [next_observation]; rewrite E_roam, E_bind; apply E_mono; auto; intros x Seen; cbv zeta. rewrite E_ret.
  set (a := legal _). assert (Valid : (a < K)%nat) by now apply legal_valid. cbn [first_observation links_from].
  destruct (states_of x) eqn:Going; [|apply E_le; auto; intros [r s'] _; cbn [sum_over]; rewrite E_const, exp_0 by auto; lra].
  eapply Rle_trans; [|apply at_most_times; [apply Sign|apply (step_is_fair i eta s x a); auto; [now exists sum|congruence]]].
  rewrite E_onward, <- E_mult; apply E_mono; auto; intros [r s'] Move. rewrite E_mult; apply Rmult_le_compat_l; [easy|].
  eapply Rle_trans; [|eapply IH; [eapply at_next; eauto|intros; left; apply exp_pos]]. apply Req_le, E_ext; intros; apply exp_plus.
Qed.
Theorem episode_is_fair i pi : In i tests -> E (episode_of pi) (fun e => exp (sum_over (term i) (links_of e))) <= 1.
Proof.
  intros Test. eapply Rle_trans; [|now apply (start_is_fair i)]. unfold episode_of; rewrite !E_bind; apply E_mono; auto; intros s Start%at_start.
  eapply Rle_trans; [|eapply (rest_is_fair i); eauto; intros; left; apply exp_pos]. apply Req_le, E_ext; intros; apply exp_plus.
Qed.
Theorem move_is_fair delta T i c m : In i tests -> E (requested m) (fun seen => exp (log_wealth i (enter eps delta T c m seen) - log_wealth i c)) <= 1.
Proof.
  intros Test. rewrite (E_ext _ _ (fun seen => exp (sum_over (fun e => sum_over (term i) (links_of e)) seen))).
  - destruct m; cbn [requested]; try apply iid_fair; auto using episode_is_fair. simpl; rewrite exp_0; lra.
  - intros seen; f_equal; unfold log_wealth. replace (links (enter _ _ _ _ _ _)) with (flat_map links_of seen ++ links c) by now destruct m.
    rewrite sum_over_app. induction seen as [|e seen IH]; cbn [flat_map sum_over]; rewrite ?sum_over_app; lra.
Qed.
End Tests.
