(* Steps 1 to 3 of adaptive.md: one certificate and one training step, at any sample size. *)
From Lsvee Require Export Tight.Guarantee.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma first_best_spec V F g : In g F -> In (first_best V F) F /\ Q2R (V g) <= Q2R (V (first_best V F)).
Proof.
  intros Member. unfold first_best. set (better := fun best f : nat => _).
  enough (Fold : forall l first, In (fold_left better l first) (first :: l) /\
    forall f, In f (first :: l) -> Q2R (V f) <= Q2R (V (fold_left better l first))).
  { destruct (Fold F (hd O F)) as [Among Best]. split; [destruct F, Among as [<-|]; simpl; now auto|apply Best; now right]. }
  induction l as [|f l IH]; intros first; cbn [fold_left]; [split; [now left|intros ? [<-|[]]; lra]|].
  destruct (IH (better first f)) as [Among Best]. pose proof (Best _ (or_introl eq_refl)) as Head.
  set (result := fold_left _ _ _) in *. unfold better in Among, Head. clearbody result.
  destruct (Qleb_spec (V f) (V first)); (split; [simpl in *; tauto|]); intros h [<-|[<-|]]; try lra; apply Best; now right.
Qed.

Section Steps.
Context {told : setting} {hidden : world} {assumed : assumptions}.
Variables (s : adaptive_schedule) (eps delta : Q).
Hypotheses (Delta : 0 < Q2R delta) (Fits : adaptive_parameters (Q2R eps) (Q2R delta) s).

(* What steps j, j + 1, ... may spend between them. *)
Definition shares_from (j : positive) := Q2R delta / (2 * size j).
Lemma shares_telescope j :
  0 < Q2R (step_delta delta j) /\ 0 < shares_from (j + 1) /\ shares_from j = Q2R (step_delta delta j) + shares_from (j + 1).
Proof.
  unfold shares_from, step_delta. rewrite Q2R_mult, Q2R_unit_fraction, !Pos2Nat.inj_mul, Pos2Nat.inj_add, !mult_INR, plus_INR.
  change (size 2) with (1 + 1); change (size 1) with 1. pose proof (size_pos j).
  split; [|split; [|field; lra]]; apply Rdiv_lt_0_compat; nra.
Qed.

Lemma radius_suffices share n : 0 < Q2R share -> let phi := Q2R (radius s share n) in
  0 <= phi /\ ln (2 * INR N / Q2R share) <= 2 * size n * (phi * phi).
Proof.
  intros Share phi. pose proof (proj1 Fits share n Share) as Root. fold phi in Root. pose proof (size_pos n).
  set (x := ln _ / _) in Root. pose proof (sqrt_pos x). split; [lra|]. rewrite Rmult_comm with (r2 := phi * phi).
  apply le_of_div_le; [lra|]. fold x. destruct (Rle_or_lt 0 x) as [?%sqrt_sqrt|]; nra.
Qed.
Lemma estimate_safe p F eta n share t b : alive F -> 0 < Q2R share <= b ->
  safe (estimate p F n) t b (fun V t' b' =>
    accurate V F (S eta) (state_at p) (Q2R (radius s share n)) /\ t' = t + size n /\ b' = b - Q2R share).
Proof.
  intros Alive Share. destruct (radius_suffices share n (proj1 Share)).
  eapply safe_then; [apply (consensus_safe p F eta n _ (Q2R 1) (Q2R (radius s share n)) (Q2R share)); auto using alive_size, at_most_decides|].
  intros [agreed V] t' b' Post. apply safe_return; tauto.
Qed.
Lemma N_ge_1 F : alive F -> 1 <= INR N.
Proof. intros ?%alive_size. apply (le_INR 1); lia. Qed.
Lemma ln_fewer x y share : 0 < x <= y -> 0 < share -> ln (x / share) <= ln (y / share).
Proof. intros ? ?%Rinv_0_lt_compat. apply ln_mono; nra. Qed.

(* A certificate's mean return is within the radius of its policy's value.
   claims: adaptive.return_event *)
Lemma return_likely f m share : 1 <= INR N -> 0 < Q2R share -> let phi := Q2R (radius s share m) in
  whp (iid (episode f H start) (Pos.to_nat m)) (Q2R share) (fun draws =>
    - phi <= Q2R (total_payoff draws * (1 # m)) - value f H start <= phi).
Proof.
  intros Some Share. destruct (radius_suffices share m Share) as [Radius Large]. apply payoff_estimate_accurate; auto.
  eapply Rle_trans; [apply ln_fewer|exact Large]; lra.
Qed.

(* While f* is alive, a certificate has V* <= U and Lo <= V(pi_f), at any sample size.
   claims: adaptive.upper adaptive.lower *)
Theorem certify_safe F m share keep t b : alive F -> 0 < Q2R share -> 2 * Q2R share <= b ->
  safe (certify F m (radius s share m) keep) t b (fun '(f, upper, lower, taken) t' b' =>
    (Vstar H start <= Q2R upper /\ Q2R lower <= value f H start) /\
    (length taken <= keep)%nat /\ Forall (fun p => Forall valid (prefixes p)) taken /\
    t' = t + 2 * size m /\ b' = b - 2 * Q2R share).
Proof.
  intros Alive Share Budget.
  eapply safe_then; [apply (estimate_safe [] F (H - 1) m share); [easy|lra]|].
  replace (S (H - 1)) with H by (pose proof H_positive; lia). intros V t1 b1 (Accurate & -> & ->); cbv zeta.
  eapply safe_draw; [apply rollout_asks|apply (return_likely _ m share (N_ge_1 F Alive) Share)|lra|].
  cbv beta; intros draws [_ Draws]%possible_iid Close; auto. apply safe_return. split; [|split; [|split; [|lra]]].
  - destruct (first_best_spec V F f_star (proj1 Alive)), (Accurate f_star (proj1 Alive)) as [_ Star].
    change (state_at []) with start in Star. rewrite predicted_star in Star by constructor. rewrite Q2R_minus, Q2R_plus. lra.
  - rewrite map_length; apply firstn_le_length.
  - rewrite Forall_forall in Draws. apply Forall_map, Forall_forall; intros e ?%In_firstn%Draws. eauto using prefixes_valid.
Qed.

Lemma estimate_children_safe eta p F n share k : alive F -> 0 < Q2R share -> forall t b, INR k * Q2R share <= b ->
  safe (estimate_children k p F n) t b (fun children t' b' =>
    (forall a, (a < k)%nat -> accurate (children a) F (S eta) (next (state_at p) a) (Q2R (radius s share n))) /\
    t' = t + INR k * size n /\ b' = b - INR k * Q2R share).
Proof.
  intros Alive Share. induction k as [|k IH]; intros t b Budget; cbn [estimate_children].
  - apply safe_return; simpl; split; [lia|lra].
  - rewrite S_INR in *. eapply safe_then; [apply IH; lra|]. intros earlier t1 b1 (Earlier & -> & ->).
    eapply safe_then; [apply (estimate_safe _ F eta n share); [easy|lra]|]. rewrite state_at_child.
    intros V t2 b2 (Accurate & -> & ->). apply safe_return; split; [|lra].
    intros a Lt; destruct (Nat.eqb_spec a k) as [->|]; [easy|apply Earlier; lia].
Qed.
Lemma eliminate_safe eta p F children n share phi t b : reachable (S eta) (state_at p) -> alive F -> 0 < Q2R share <= b ->
  (forall a, (a < K)%nat -> accurate (children a) F eta (next (state_at p) a) (Q2R phi)) ->
  safe (td_elim p F children n (step_margin s share n phi)) t b (fun '(G, _) t' b' =>
    alive G /\ t' = t + size n /\ b' = b - Q2R share).
Proof.
  intros Reach Alive Share condition_1. destruct (proj1 (proj2 Fits) share n phi (proj1 Share)) as (L & Large & Decides).
  eapply safe_draw with (e := Q2R share); [apply explore_asks| |easy|].
  { apply (star_within_margin eta _ F children (Q2R phi)) with (L := L); try easy.
    pose proof (N_ge_1 F Alive). eapply Rle_trans; [apply ln_fewer|exact Large]; lra. }
  cbv beta zeta; intros draws _ Star. apply safe_return; split; [|easy]. rewrite tabulate_id.
  apply (narrows_filter _ F Alive), (survive_iff _ _ (empirical_risk children n draws) F f_star Decides). split; [apply Alive|easy].
Qed.

(* A training step keeps f*, at any sample size and whatever the spread at the children.
   claims: tight.survival *)
Theorem train_step_safe p F n j t b : valid p -> alive F -> Q2R (step_delta delta j) <= b ->
  safe (train_step s delta p F n j) t b (fun '(G, used) t' b' =>
    alive G /\ t' = t + IZR used /\ (0 <= used <= (Z.of_nat K + 1) * Zpos n)%Z /\ b - Q2R (step_delta delta j) <= b').
Proof.
  intros Valid Alive Budget. pose proof (valid_reachable p Valid) as Reach. destruct (shares_telescope j) as [Step _].
  unfold train_step. set (share := (_ * _)%Q). pose proof K_ge_1.
  assert (Split : Q2R (step_delta delta j) = (INR K + 1) * Q2R share).
  { unfold share. rewrite (Q2R_mult (step_delta _ _)), Q2R_unit_fraction, SuccNat2Pos.id_succ, S_INR. field; lra. }
  assert (Share : 0 < Q2R share) by nra. destruct Valid as [Short _], (Nat.eqb_spec (length p) (H - 1)) as [Last|Above].
  - replace (H - length p)%nat with 1%nat in Reach by lia. cbn [estimate_children and_then].
    eapply safe_then; [apply (eliminate_safe 0); auto; [nra|intros a _ f _; simpl; rewrite Q2R_0; lra]|].
    intros [G V] t' b' (? & -> & ->). apply safe_return. split; [easy|split; [now rewrite <- IZR_pos|split; nia || nra]].
  - replace (H - length p)%nat with (S (S (H - length p - 2))) in Reach by lia.
    eapply safe_then; [apply (estimate_children_safe (H - length p - 2) p F n share); auto; lra|]. intros children t1 b1 (Accurate & -> & ->).
    eapply safe_then; [eapply eliminate_safe; eauto; lra|]. intros [G V] t' b' (? & -> & ->). apply safe_return.
    rewrite mult_IZR, plus_IZR, <- INR_IZR_INZ, (IZR_pos n). split; [easy|split; [lra|split; [nia|lra]]].
Qed.
Lemma train_steps_safe n reserve paths : 0 <= reserve -> Forall valid paths -> forall F j spent b,
  alive F -> reserve + shares_from j <= b ->
  safe (train_steps s delta paths F n j spent) (IZR spent) b (fun '(G, j', spent') t' b' =>
    alive G /\ t' = IZR spent' /\ reserve + shares_from j' <= b' /\
    (spent <= spent' <= spent + Z.of_nat (length paths) * ((Z.of_nat K + 1) * Zpos n))%Z).
Proof.
  intros Reserve. induction 1 as [|p paths Valid _ IH]; intros F j spent b Alive Budget; cbn [train_steps length].
  - apply safe_return. do 3 (split; [easy|]). lia.
  - destruct (shares_telescope j) as (? & ? & ?). eapply safe_then; [apply train_step_safe; auto; lra|].
    intros [G used] t1 b1 (Alive' & -> & Used & Left). rewrite <- plus_IZR. eapply safe_mono; [apply IH; [easy|lra]|].
    intros [[G' j'] spent'] t2 b2 (? & ? & ? & ?). do 3 (split; [easy|]). lia.
Qed.
End Steps.
