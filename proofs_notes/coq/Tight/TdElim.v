(* Steps 3 to 5 of tight.md: what one TD-ELIM achieves, and what that says of a policy's value. *)
From Lsvee Require Export Tight.SquaredLoss.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section TdElim.
Context {told : setting} {hidden : world} {assumed : assumptions}.

Definition bellman_error f eta s := E (emit s) (fun x =>
  Q2R (prediction f x) - E (reward s x (policy f x)) Q2R - predicted f (eta - 1) (next s (policy f x))).
Definition bellman_at_most (bound : R) (F : survivors) eta s :=
  forall f, In f F -> - bound <= bellman_error f eta s <= bound.

Section OneState.
Variables (eta : nat) (s : state) (F : survivors) (children : nat -> estimates) (phi : R).
Hypotheses (Phi : 0 < phi) (Reach : reachable (S eta) s) (Alive : alive F).
Hypothesis condition_1 : forall a, (a < K)%nat -> accurate (children a) F eta (next s a) phi.
Let small f := In f F /\ mean_square s children f <= 25 * phi ^ 2.

(* A uniform action is that of any policy with probability 1/K. *)
Lemma error_along_policy f g : small f ->
  - (5 * sqrt (INR K) * phi) <= E (emit s) (fun x => residual s children f x (policy g x)) <= 5 * sqrt (INR K) * phi.
Proof.
  intros [_ Small]. pose proof (residual_along s children f g (5 * phi)) as Along.
  pose proof (Along 1); pose proof (Along (-1)); lra.
Qed.
Lemma bellman_error_small f : small f ->
  - ((5 * sqrt (INR K) + 1) * phi) <= bellman_error f (S eta) s <= (5 * sqrt (INR K) + 1) * phi.
Proof.
  intros Small. pose proof (error_along_policy f f Small).
  enough (- phi <= bellman_error f (S eta) s - E (emit s) (fun x => residual s children f x (policy f x)) <= phi) by lra.
  unfold bellman_error, residual, prediction. replace (S eta - 1)%nat with eta by lia. rewrite <- E_minus.
  split; [apply E_ge|apply E_le]; auto; intros x _; destruct (condition_1 _ (policy_lt f x) f (proj1 Small)); lra.
Qed.
Lemma spread_small tau f g : (forall a, (a < K)%nat -> spread_at_most F eta (next s a) tau) -> small f -> small g ->
  predicted f (S eta) s - predicted g (S eta) s <= (10 * sqrt (INR K) + 2) * phi + tau.
Proof.
  intros condition_2 [Member_f ?] [Member_g ?].
  pose proof (lemma4 eta s F children phi tau condition_1 condition_2 f g (5 * phi) Member_f Member_g); lra.
Qed.
End OneState.

(* One TD-ELIM under the tight schedule keeps f*, estimates well, and leaves a small spread and small Bellman errors.
   claims: tight.survival tight.estimation tight.bellman *)
Theorem tight_td_elim eta p F children n margin phi tau L delta t b : let s := state_at p in
  0 < phi -> 0 < delta <= b -> reachable (S eta) s -> alive F ->
  (forall a, (a < K)%nat -> accurate (children a) F eta (next s a) phi /\ spread_at_most F eta (next s a) tau) ->
  ln (4 * INR N / delta) <= 2 * size n * phi ^ 2 -> ln (4 * INR N / delta) <= L <= 41 / 20 * phi ^ 2 * size n ->
  decides margin (2 * phi ^ 2 + L / size n) ->
  safe (td_elim p F children n margin) t b (fun '(G, V) t' b' =>
    (narrows G F /\ accurate V G (S eta) s phi /\ spread_at_most G (S eta) s ((10 * sqrt (INR K) + 2) * phi + tau) /\
     bellman_at_most ((5 * sqrt (INR K) + 1) * phi) G (S eta) s) /\ t' = t + size n /\ b' = b - delta).
Proof.
  intros s Phi Share Reach Alive Ready Enough [Large Small_L] Decides.
  pose proof (fun a Action => proj1 (Ready a Action)) as condition_1.
  assert (Quarter : ln (INR N / (delta / 4)) <= L) by (now replace (INR N / (delta / 4)) with (4 * INR N / delta) by (field; lra)).
  assert (Half : ln (2 * INR N / (delta / 2)) <= 2 * size n * (phi * phi)).
  { replace (2 * INR N / (delta / 2)) with (4 * INR N / delta) by (field; lra). lra. }
  assert (Rate : L / size n <= 41 / 20 * phi ^ 2).
  { pose proof (size_pos n). apply Rmult_le_reg_r with (size n); [easy|]. replace (L / _ * _) with L by (field; lra). lra. }
  eapply safe_draw with (e := delta); [apply explore_asks| |easy|].
  { eapply whp_mono with (e := delta / 4 + (delta / 4 + delta / 2)); [auto| |lra|intros draws _ Good; exact Good].
    apply whp_and; [auto|apply (star_within_margin eta s F children phi) with (L := L); auto; lra|].
    apply whp_and; [auto|apply (risk_bounds_error eta s F children phi) with (L := L); auto; lra|].
    apply (td_estimates_accurate F eta s n phi); auto; [apply Alive|lra..]. }
  cbv beta zeta; intros draws _ (Star & Errors & Accurate). apply safe_return; split; [|easy].
  rewrite !tabulate_id. set (G := filter _ F).
  pose proof (fun f => survive_iff margin _ (empirical_risk children n draws) F f Decides) as Survives.
  assert (Small : forall f, In f G -> In f F /\ mean_square s children f <= 25 * phi ^ 2).
  { intros f [Member Near]%Survives. split; [easy|]. specialize (Near f_star (proj1 Alive)).
    pose proof (survivor_error _ _ _ _ _ _ (Errors f Member) Near). pose proof (pow2_ge_0 phi). lra. }
  split; [apply narrows_filter, Survives; [|split; [apply Alive|]]; easy|]. split; [|split].
  - intros f [Member _]%Small. now apply Accurate.
  - intros f g ?%Small ?%Small. apply (spread_small eta s F children); auto. apply Ready.
  - intros f ?%Small. now apply (bellman_error_small eta s F children).
Qed.

(* A survivor predicts at most Hb + q more than it earns, where q is its chance of leaving the states with Bellman error at most b.
   claims: tight.telescope *)
Theorem telescope bound F f eta : 0 <= bound -> In f F -> forall s,
  predicted f eta s - value f eta s <= INR eta * bound + escape_chance (bellman_at_most bound F) f eta s.
Proof.
  intros Bound Member. induction eta as [|eta IH]; intros s; [rewrite value_0, escape_chance_0; simpl; lra|].
  rewrite S_INR. destruct (classic (bellman_at_most bound F (S eta) s)) as [Here|Here].
  - rewrite escape_chance_known by easy. destruct (Here f Member) as [_ Error].
    set (q := E (emit s) (fun x => escape_chance _ f eta _)).
    enough (predicted f (S eta) s - value f (S eta) s - bellman_error f (S eta) s - q <= INR eta * bound) by lra.
    unfold bellman_error, q. replace (S eta - 1)%nat with eta by lia. rewrite value_step; cbn [predicted].
    rewrite <- !E_minus. apply E_le; auto; intros x _. specialize (IH (next s (policy f x))). lra.
  - pose proof (escape_chance_unknown _ f eta s Here). pose proof (predicted_range f (S eta) s).
    pose proof (value_range f (S eta) s). pose proof (pos_INR eta). nra.
Qed.
End TdElim.
