(* Each program is an agent: it answers its own requests, one episode at a time. *)
From Lsvee Require Export Lower.Pinsker Model.Hoare.
Export AppendixA.
Open Scope R_scope.

Section Requests.
Context {told : setting} (Actions : (0 < K)%nat) {A : Type}.

(* Each of these collects one draw, and hands it to [go_on]. *)
Fixpoint follow (p : path) (go_on : observation -> agent A) (x : observation) : agent A :=
  match p with [] => go_on x | a :: rest => Step a (fun _ => follow rest go_on) end.
Definition observe p go_on := Reset (follow p go_on).
Definition explore p (go_on : transition -> agent A) :=
  observe p (fun x => Draw (uniform K) (proper_uniform K Actions) (fun a => Step a (fun r _ => go_on (x, a, r)))).
Fixpoint obey (f eta : nat) (go_on : list transition -> agent A) (x : observation) : agent A :=
  match eta with
  | O => go_on []
  | S eta => Step (policy f x) (fun r => obey f eta (fun rest => go_on ((x, policy f x, r) :: rest)))
  end.
Definition roll_out f go_on := Reset (obey f H go_on).

Fixpoint collect {X} (one : (X -> agent A) -> agent A) (n : nat) (go_on : list X -> agent A) : agent A :=
  match n with O => go_on [] | S n => one (fun x => collect one n (fun rest => go_on (x :: rest))) end.

Fixpoint agent_of (learner : program A) : agent A :=
  match learner with
  | Return result => Answer result
  | Stop _ => Quit
  | Observe _ p n go_on => collect (observe p) (Pos.to_nat n) (fun draws => agent_of (go_on (tally same_observation draws)))
  | Explore _ p n go_on => collect (explore p) (Pos.to_nat n) (fun draws => agent_of (go_on (tally same_transition draws)))
  | Rollout _ f n keep go_on => collect (roll_out f) (Pos.to_nat n) (fun draws =>
      agent_of (go_on (total_payoff draws) (map actions (firstn keep draws))))
  end.

Context {hidden : world} (u : option A * R -> R).
(* The mean of u is v after [learner], wherever the last episode has left it. *)
Definition ends (learner : agent A) (used v : R) := forall now, E (interact learner now used) u = v.
(* [one] spends an episode on a draw from d. *)
Definition draws_from {X} (d : distribution X) (one : (X -> agent A) -> agent A) :=
  forall go_on used v, (forall x, ends (go_on x) (used + 1) (v x)) -> ends (one go_on) used (E d v).

Lemma E_follow go_on used p : forall s,
  E (emit s) (fun x => E (interact (follow p go_on x) (Some (s, x)) used) u) =
  let s := fold_left next p s in E (emit s) (fun x => E (interact (go_on x) (Some (s, x)) used) u).
Proof.
  induction p as [|a p IH]; intros s; [easy|]. cbn [follow fold_left interact]; rewrite <- IH.
  erewrite E_ext; [now apply E_const|]. intros x; cbv beta. now rewrite E_bind, E_bind, E_const.
Qed.
Lemma observe_draws p : draws_from (emit (state_at p)) (observe p).
Proof. intros go_on used v Ends now. cbn [observe interact]; rewrite E_bind, E_follow. apply E_ext; intros; apply Ends. Qed.
Lemma explore_draws p : draws_from (exploration (state_at p)) (explore p).
Proof.
  intros go_on used v Ends now. unfold exploration; cbn [explore observe interact]; rewrite !E_bind, E_follow.
  apply E_ext; intros x; cbn [interact]. do 2 (rewrite !E_bind; apply E_ext; intro).
  rewrite E_bind, E_ret. erewrite E_ext; [now apply E_const|]. intros; apply Ends.
Qed.
Lemma E_obey f used eta : forall s go_on v, (forall e, ends (go_on e) used (v e)) ->
  E (emit s) (fun x => E (interact (obey f eta go_on x) (Some (s, x)) used) u) = E (episode f eta s) v.
Proof.
  induction eta as [|eta IH]; intros s go_on v Ends; cbn [obey episode interact].
  - rewrite E_ret. erewrite E_ext; [now apply E_const|]. intros; apply Ends.
  - rewrite E_bind; apply E_ext; intros x. rewrite !E_bind; apply E_ext; intros r.
    rewrite !E_bind; apply IH; intros e. rewrite E_ret; apply Ends.
Qed.
Lemma roll_out_draws f : draws_from (episode f H start) (roll_out f).
Proof. intros go_on used v Ends now. cbn [roll_out interact]; rewrite E_bind. now apply E_obey. Qed.

Lemma collect_ends {X} (d : distribution X) one n : draws_from d one -> forall go_on used v,
  (forall draws, ends (go_on draws) (used + INR n) (v draws)) -> ends (collect one n go_on) used (E (iid d n) v).
Proof.
  intros One; induction n as [|n IH]; intros go_on used v Ends; cbn [collect iid].
  - rewrite E_ret, <- (Rplus_0_r used); apply Ends.
  - rewrite E_bind; apply One; intros x. rewrite E_bind; apply IH; intros rest.
    rewrite E_ret. replace (used + 1 + INR n) with (used + INR (S n)) by (rewrite S_INR; ring). apply Ends.
Qed.
Lemma agent_of_ends learner : forall used, ends (agent_of learner) used (E (run learner used) u).
Proof.
  induction learner; intros used; cbn [agent_of run]; [easy|easy|..];
    rewrite E_bind; apply collect_ends; auto using observe_draws, explore_draws, roll_out_draws.
Qed.
End Requests.

Theorem programs_are_agents_proved : programs_are_agents.
Proof. intros told A learner Actions. exists (agent_of Actions learner); intros; apply agent_of_ends. Qed.

Lemma chance_of_program {told : setting} {hidden : world} {A} (Actions : (0 < K)%nat) (learner : program A) delta P :
  guarantees learner delta P -> 1 - delta <= chance (agent_of Actions learner) P.
Proof.
  assert (Proper : forall used, proper (run learner used)).
  { assert (forall s, proper (exploration s)) by (intros; repeat (apply proper_bind; auto; intro)).
    induction learner; intros; cbn [run]; auto. }
  unfold guarantees, whp, chance; rewrite Pr_complement by easy. unfold Pr; rewrite agent_of_ends; lra.
Qed.
