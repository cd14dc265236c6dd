(* The theorem of `race`. Each account is a test martingale, and only 2N + 1 of them have to be right. *)
From Lsvee Require Import Tie.Logarithm Martingales.Episodes Algorithm.Race.
Open Scope R_scope.

Section Race.
Context {told : setting} {hidden : world} (delta : Q) (T : Q -> Z).
Hypotheses (Bounded : bounded) (High : high_enough T).
Let V f := value_of (listed f).

(* An episode that is alike for g has the same probability under g. So those episodes are a part of any mean under g. *)
Lemma alike_part f g eta : forall past past' s u, (forall e, 0 <= u e) ->
  E (roam (listed f) eta past s) (fun e => if alike g e then u e else 0) <= E (roam (listed g) eta past' s) u.
Proof.
  induction eta as [|eta IH]; intros past past' s u Sign; [simpl; lra|].
  rewrite !E_roam; apply E_mono; auto; intros x _; cbv zeta. unfold alike; cbn [forallb].
  change (listed g past' x) with (policy g x). rewrite (legal_id (policy g x)) by apply greedy_lt, Bounded.
  destruct (Nat.eqb_spec (legal (listed f past x)) (policy g x)) as [->|_]; cbn [andb].
  - apply E_mono; auto; intros [r s'] _. now apply (IH _ _ _ (fun rest => u (_ :: rest))).
  - apply Rle_trans with 0; [apply E_le|apply E_ge]; auto; intros [r s'] _; [apply E_le|apply E_ge]; auto; intros; lra.
Qed.
Lemma real_grid v : 0 <= real (grid v).
Proof. rewrite <- real_0; apply real_le, grid_range. Qed.
Lemma mean_shared f g : E (episode_of (listed f)) (fun e => if alike g e then real (grid (1 - earned e)) else 0) <= 1 - V g.
Proof.
  apply Rle_trans with (E (episode_of (listed g)) (fun e => real (grid (1 - earned e)))).
  - unfold episode_of; rewrite !E_bind; apply E_mono; auto; intros s _. apply alike_part; intros; apply real_grid.
  - unfold V, value_of. rewrite <- (E_const (episode_of (listed g)) 1), <- E_minus by auto.
    apply E_mono; auto; intros e ?%(payoff_within Bounded).
    eapply Rle_trans; [apply grid_below|]; rewrite Q2R_minus, Q2R_1, earned_payoff; lra.
Qed.

Definition truth (k : option nat * option nat) : R :=
  match fst k with Some f => V f | None => 0 end + match snd k with Some g => 1 - V g | None => 0 end.
Lemma truth_nonnegative k : 0 <= truth k.
Proof.
  pose proof (fun f => value_within Bounded (listed f)) as Range.
  destruct k as [[f|] [g|]]; unfold truth, V; cbn [fst snd]; try pose proof (Range f); try pose proof (Range g); lra.
Qed.
Lemma mean_draw f k : may_serve f k = true -> E (episode_of (listed f)) (fun e => real (draw k (scored e))) <= truth k.
Proof.
  intros Serves. unfold draw, scored. erewrite E_ext by (intros; apply real_plus). rewrite E_plus.
  destruct k as [own rival]; unfold may_serve in Serves; cbn [fst snd] in *. apply Rplus_le_compat; cbn [fst snd].
  - destruct own; [apply Nat.eqb_eq in Serves as ->; now apply mean_earned|]. rewrite E_const, real_0 by auto; lra.
  - destruct rival as [g|]; [|rewrite E_const, real_0 by auto; lra].
    eapply Rle_trans; [|apply (mean_shared f g)]. apply Req_le, E_ext; intros e; now destruct alike; rewrite ?real_0.
Qed.

Lemma proper_heat p : proper (heat_episodes p).
Proof. unfold heat_episodes; auto. Qed.
(* An account's bound is ever too high with probability at most its share.
   claims: race.upper_event race.lower_event race.pair_event *)
Theorem account_true k : 0 < Q2R (race_share delta k) ->
  throughout heat_episodes (race_round delta T) level_field (Q2R (race_share delta k)) (fun c => Q2R (snd (c k)) <= truth k).
Proof.
  intros Share choose n Proper. set (capital (c : standings) := Q2R (race_share delta k) * worth (truth k) (fst (c k))).
  replace (Q2R (race_share delta k)) with (capital level_field) by (unfold capital; cbn [level_field fst]; rewrite worth_new; lra).
  apply (ville _ _ proper_heat (fun _ => True)); auto; [|cbn [level_field snd]; rewrite Q2R_0; apply truth_nonnegative].
  unfold capital, race_round; split; auto.
  - intros c _. pose proof (worth_positive (truth k) (fst (c k))); nra.
  - intros c p _. rewrite E_mult; apply Rmult_le_compat_l; [lra|]. erewrite E_ext by (intros; now rewrite remember_id).
    destruct may_serve eqn:Serves; [destruct wager_on as [w|]|]; try (rewrite E_const by apply proper_heat; lra).
    destruct (c k) as [a bound]; cbn [fst]. erewrite E_ext by (intros; now rewrite map_map).
    apply settle_fair; auto using mean_draw. intros e; cbn [draw scored].
    pose proof (grid_range (earned e)) as Won; pose proof (grid_range (1 - earned e)) as Lost.
    destruct k as [[?|] [?|]]; cbn [fst snd]; try destruct (alike _ e); lia.
  - intros c p seen _ _. rewrite remember_id. destruct (if may_serve _ _ then _ else _); [|easy].
    destruct (c k) as [a bound]; cbn [fst snd]; intros Before Poor. rewrite Q2R_max; apply Rmax_lub; [easy|].
    apply account_bound; auto using truth_nonnegative.
Qed.

Lemma gap_covers c f g : (g < N)%nat -> 0 <= Q2R (class_gap c f) /\
  (g <> f -> 1 - Rmax (Q2R (race_lower c f) + Q2R (snd (c (None, Some g)))) (Q2R (snd (c (Some f, Some g)))) <= Q2R (class_gap c f)).
Proof.
  intros Listed. assert (Among : In g (seq 0 N)) by (apply in_seq; lia). unfold class_gap.
  match goal with |- ?sign /\ ?covers => enough (sign /\ (In g (seq 0 N) -> covers)) by tauto end. clear Among.
  induction (seq 0 N) as [|h rest [Sign IH]]; cbn [fold_right In]; [rewrite Q2R_0; split; [lra|easy]|].
  destruct (Nat.eqb_spec h f); [split; [easy|intros [->|?]; tauto]|]. rewrite Q2R_max; split; [eapply Rle_trans; [apply Sign|apply Rmax_l]|].
  intros [->|?] ?; [|eapply Rle_trans; [now apply IH|apply Rmax_l]].
  eapply Rle_trans; [|apply Rmax_r]. rewrite Q2R_minus, Q2R_max, Q2R_plus, Q2R_1; lra.
Qed.
End Race.

Lemma best_attained n q : (0 < n)%nat -> exists b, (b < n)%nat /\ forall g, (g < n)%nat -> q g <= q b.
Proof. intros Pos. destruct (argmax_spec n q Pos) as [? Best]. exists (argmax n q); split; [easy|]. rewrite Best; apply best_ge. Qed.

Theorem race_sound_proved : race_sound.
Proof.
  intros told hidden delta T Bounded High Delta choose n Proper.
  assert (Runs := proper_adaptively _ (race_round delta T) proper_heat choose n Proper [] level_field).
  destruct (Nat.eq_0_gt_0_cases N) as [Empty|Some_].
  { apply E_le; auto; intros states _; indicators; [|lra]. exfalso; match goal with no : ~ _ |- _ => apply no end. apply Forall_forall; lia. }
  destruct (best_attained N (fun g => value_of (listed g)) Some_) as (b & Listed & Best). pose proof (lt_0_INR _ Some_) as Size.
  assert (Own : forall f g, Q2R (race_share delta (Some f, g)) = 3 / 10 * Q2R delta / INR N).
  { intros; cbn [race_share fst]. now rewrite Q2R_quotient, Q2R_mult, Q2R_fraction, Q2R_of_nat. }
  assert (Rival : Q2R (race_share delta (None, Some b)) = 3 / 10 * Q2R delta) by (cbn [race_share fst]; now rewrite Q2R_mult, Q2R_fraction).
  assert (Each : forall g, whp (adaptively heat_episodes (race_round delta T) choose n [] level_field) (3 / 10 * Q2R delta)
    (fun states => forall f, In f (seq 0 N) -> Forall (fun c => Q2R (snd (c (Some f, g))) <= truth (Some f, g)) states)).
  { intros g. replace (3 / 10 * Q2R delta) with (INR (length (seq 0 N)) * (3 / 10 * Q2R delta / INR N)) by (rewrite seq_length; field; lra).
    apply whp_all; [easy|]; intros f _. rewrite <- (Own f g). apply account_true; auto. rewrite Own; apply Rdiv_lt_0_compat; lra. }
  eapply whp_mono; [easy|apply whp_and; [easy|apply whp_and; [easy|apply (Each None)|apply (Each (Some b))]|]|..].
  - apply (account_true delta T Bounded High (None, Some b)); [lra|easy].
  - lra.
  - intros states _ [[Lower Pair] Upper]. apply Forall_forall; intros c Visited f g Leader Other.
    assert (Among : In f (seq 0 N)) by (apply in_seq; lia). specialize (Lower f Among); specialize (Pair f Among).
    rewrite Forall_forall in *. specialize (Lower c Visited); specialize (Pair c Visited); specialize (Upper c Visited); specialize (Best g Other).
    unfold truth in *; cbn [fst snd] in *. repeat split; [unfold race_lower; lra|..].
    + unfold class_upper; rewrite Q2R_minus, Q2R_1.
      destruct (least_spec (fun g => snd (c (None, Some g))) (seq 0 N)) as [_ Least]; [now destruct (seq 0 N)|].
      specialize (Least b ltac:(apply in_seq; lia)); cbv beta in Least; lra.
    + destruct (gap_covers c f b Listed) as [Sign Covers]. destruct (Nat.eq_dec b f) as [->|Differs%Covers]; [lra|].
      unfold race_lower, Rmax in Differs; destruct Rle_dec; lra.
Qed.
