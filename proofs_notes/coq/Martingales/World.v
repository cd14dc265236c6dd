(* Episodes in a stochastic world: the range of V*, and which bets on a step or on a round are fair. *)
From Lsvee Require Export Martingales.Gain Martingales.Ville.
Export Stochastic.
Open Scope R_scope.
Global Hint Resolve start_proper emit_proper respond_proper : core.

Lemma best_within n q low high : (0 < n)%nat -> (forall a, (a < n)%nat -> low <= q a <= high) -> low <= best n q <= high.
Proof.
  intros Pos Range. assert (First := Range O Pos); clear Pos. induction n as [|a IH]; cbn [best]; [easy|].
  assert (low <= best a q <= high) by auto. assert (low <= q a <= high) by auto. unfold Rmax; destruct Rle_dec; lra.
Qed.
Lemma E_within {A} (d : distribution A) u low high :
  proper d -> (forall a, possible d a -> low <= u a <= high) -> low <= E d u <= high.
Proof. intros Proper Range; split; [apply E_ge|apply E_le]; auto; apply Range. Qed.

Section World.
Context {told : setting} {hidden : world}.

Lemma proper_walk pi eta : forall s, proper (walk pi eta s).
Proof. induction eta; intros s; cbn [walk]; auto. apply proper_bind; auto; intros x. apply proper_bind; auto; intros [r s']; auto. Qed.
Lemma proper_episode g d : proper (episode g d).
Proof. apply proper_bind; auto using proper_walk. Qed.
Lemma proper_play g ds : proper (play g ds).
Proof. induction ds; cbn [play]; auto using proper_episode. Qed.
Hint Resolve proper_walk proper_episode proper_play : core.

Lemma E_walk pi eta s u : E (walk pi (S eta) s) u = E (emit s) (fun x => let a := pi (H - S eta)%nat x in
  E (respond s x a) (fun '(r, s') => E (walk pi eta s') (fun rest => u ((x, a, r) :: rest)))).
Proof.
  cbn [walk]; rewrite E_bind; apply E_ext; intros x; rewrite E_bind; apply E_ext; intros [r s'].
  rewrite E_bind; apply E_ext; intros; now rewrite E_ret.
Qed.

(* The episodes of a round are independent, so a fair bet on each is a fair bet on all. *)
Lemma play_fair g ds u : (forall d, E (episode g d) (fun e => exp (u (d, e))) <= 1) ->
  E (play g ds) (fun seen => exp (sum_over u seen)) <= 1.
Proof.
  intros Fair; induction ds as [|d ds IH]; cbn [play]; [rewrite E_ret; simpl; rewrite exp_0; lra|].
  rewrite E_bind; eapply Rle_trans; [|apply (Fair d)]. apply E_mono; auto; intros e _. rewrite E_bind.
  rewrite (E_ext _ _ (fun others => exp (u (d, e)) * exp (sum_over u others))) by (intros; rewrite E_ret; apply exp_plus).
  rewrite E_mult. pose proof (exp_pos (u (d, e))); nra.
Qed.

(* The next observation, if the episode goes on, and the largest Q* at it. *)
Definition next_observation (eta : nat) (s : state) : distribution (option observation) :=
  match eta with O => ret None | S _ => bind (emit s) (fun x => ret (Some x)) end.
Definition prospect (eta : nat) (s : state) (x : option observation) : R :=
  match eta, x with S eta, Some x => best K (backup (Vstar eta) s x) | _, _ => 0 end.
Lemma proper_next_observation eta s : proper (next_observation eta s).
Proof. destruct eta; cbn [next_observation]; auto. Qed.
Lemma E_prospect eta s : E (next_observation eta s) (prospect eta s) = Vstar eta s.
Proof. destruct eta; cbn [next_observation Vstar]; [now rewrite E_ret|]. rewrite E_bind; apply E_ext; intros; now rewrite E_ret. Qed.
Lemma E_first_observation pi eta s u : E (walk pi eta s) (fun e => u (first_observation e)) = E (next_observation eta s) u.
Proof.
  destruct eta; [reflexivity|]. cbn [next_observation]; rewrite E_walk, E_bind; apply E_ext; intros x; cbv zeta.
  rewrite E_ret, (E_ext _ _ (fun _ => u (Some x))); [now apply E_const|]. intros [r s']; cbn [first_observation]; now apply E_const.
Qed.
Lemma reachable_level eta s sum : reachable eta s sum -> (eta <= H)%nat.
Proof. induction 1; lia. Qed.

Hypothesis Bounded : bounded.
Lemma act_valid g d h x : (act g d h x < K)%nat.
Proof.
  assert (policy (nth h g O) x < K)%nat by apply greedy_lt, Bounded.
  destruct d as [[level a]|]; cbn [act]; [|easy]. now destruct (level =? h)%nat, (Nat.ltb_spec a K).
Qed.
Hint Resolve act_valid : core.
Lemma reward_nonnegative eta s sum x a r s' : reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
  possible (respond s x a) (r, s') -> 0 <= Q2R r.
Proof. apply Bounded. Qed.
Lemma earned_nonnegative eta s sum : reachable eta s sum -> 0 <= sum.
Proof. induction 1; [lra|]. assert (0 <= Q2R r) by eauto using reward_nonnegative; lra. Qed.

Lemma backup_within V eta s sum x a : (forall s sum, reachable eta s sum -> 0 <= V s <= 1 - sum) ->
  reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat -> 0 <= backup V s x a <= 1 - sum.
Proof.
  intros Range Reach Seen Valid. apply E_within; auto; intros [r s'] Move.
  assert (0 <= Q2R r) by eauto using reward_nonnegative.
  assert (0 <= V s' <= 1 - (sum + Q2R r)) by (eapply Range, at_next; eauto). lra.
Qed.
Lemma Vstar_range eta : forall s sum, reachable eta s sum -> 0 <= Vstar eta s <= 1 - sum.
Proof.
  induction eta as [|eta IH]; intros s sum Reach; cbn [Vstar]; [apply Bounded in Reach; lra|].
  apply E_within; auto; intros x Seen. apply best_within; [apply Bounded|]. eauto using backup_within.
Qed.
Lemma Qstar_range eta s sum x a : reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
  0 <= backup (Vstar eta) s x a <= 1 - sum.
Proof. apply backup_within, Vstar_range. Qed.
Lemma optimum_at_most_1 : optimum <= 1.
Proof. apply E_le; auto; intros s Start%at_start%Vstar_range; lra. Qed.

Lemma walk_nonnegative g eta : forall s sum e, reachable eta s sum -> possible (walk (act g None) eta s) e -> 0 <= Q2R (payoff e).
Proof.
  induction eta as [|eta IH]; intros s sum e Reach; cbn [walk]; [intros <-%possible_ret; simpl; rewrite Q2R_0; lra|].
  intros (x & Seen & ([r s'] & Move & (rest & Rest & <-%possible_ret)%possible_bind)%possible_bind)%possible_bind; auto.
  assert (0 <= Q2R r) by eauto using reward_nonnegative.
  assert (0 <= Q2R (payoff rest)) by eauto using at_next. cbn [payoff]; rewrite Q2R_plus; lra.
Qed.
Lemma payoff_nonnegative g e : possible (episode g None) e -> 0 <= Q2R (payoff e).
Proof. intros (s & Start%at_start & Walk)%possible_bind; eauto using walk_nonnegative. Qed.
Lemma value_nonnegative g : 0 <= value g.
Proof. apply E_ge; eauto using payoff_nonnegative. Qed.

(* A bet on the step of level h that is fair at each (s, x, a) is fair, whatever led there. *)
Lemma step_fair pi h u : (forall h x, pi h x < K)%nat -> (h < H)%nat ->
  (forall eta s sum x a, h = (H - S eta)%nat -> reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
     E (respond s x a) (fun '(r, s') => E (next_observation eta s') (fun x' => u (x, a, grid r, x'))) <= 1) ->
  E (bind start (walk pi H)) (fun e => u (step_at h e)) <= 1.
Proof.
  intros Valid Level Fair. enough (From : forall k eta s sum, reachable eta s sum -> (h = H - eta + k)%nat ->
    E (walk pi eta s) (fun e => u (step_at k e)) <= 1).
  { rewrite E_bind; apply E_le; auto; intros s Start%at_start. eapply From; [eassumption|lia]. }
  induction k as [|k IH]; intros [|eta] s sum Reach Depth; try lia; rewrite E_walk; apply E_le; auto; intros x Seen; cbv zeta.
  - eapply Rle_trans; [|eapply (Fair eta); [lia|eauto..]]. apply Req_le, E_ext; intros [r s']; cbn [step_at].
    apply (E_first_observation pi eta s' (fun x' => u (x, _, grid r, x'))).
  - apply E_le; auto; intros [r s'] Move; cbn [step_at]. pose proof (reachable_level _ _ _ Reach).
    eapply IH; [eapply at_next; eauto|lia].
Qed.
End World.
Global Hint Resolve proper_walk proper_episode proper_play proper_next_observation : core.
