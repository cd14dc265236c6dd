(* A Hoare logic for programs that sample. It carries the episodes used and the failure probability left. *)
From Lsvee Require Export Probability.Concentration Statements.
Open Scope R_scope.
Global Hint Resolve emit_proper reward_proper : core.
Global Hint Extern 0 (0 < K)%nat => exact K_positive : core.
Global Hint Extern 0 (0 < H)%nat => exact H_positive : core.
Notation size n := (INR (Pos.to_nat n)).

Section Hoare.
Context {told : setting} {hidden : world} {assumed : assumptions}.

Lemma episode_proper f eta : forall s, proper (episode f eta s).
Proof. induction eta; intros; cbn [episode]; auto. Qed.
Lemma exploration_proper s : proper (exploration s).
Proof. unfold exploration; repeat (apply proper_bind; auto; intro). Qed.
Hint Resolve episode_proper exploration_proper : core.
Lemma run_proper {A} (m : program A) : forall t, proper (run m t).
Proof. induction m; intros; cbn [run]; auto. Qed.
Hint Resolve run_proper : core.

(* [safe m t b Post]: start m with t episodes used and b left to spend on failures. Then whatever goes on
   from a result a, t' episodes and b' with [Post a t' b'], and fails with probability at most b', makes
   the whole fail with probability at most b. Stopping at a cap is a failure. *)
Definition safe {A} (m : program A) (t b : R) (Post : A -> R -> R -> Prop) :=
  forall failure, (forall r, failure r <= 1) -> (forall a t' b', Post a t' b' -> failure (Some a, t') <= b') ->
  E (run m t) failure <= b.

Lemma safe_return {A} (a : A) t b (Post : A -> R -> R -> Prop) : Post a t b -> safe (Return a) t b Post.
Proof. intros Holds u _ Bound; cbn [run]; rewrite E_ret; auto. Qed.
Lemma safe_mono {A} (m : program A) t b (Post Post' : A -> R -> R -> Prop) :
  safe m t b Post -> (forall a t b, Post a t b -> Post' a t b) -> safe m t b Post'.
Proof. unfold safe; auto. Qed.
Lemma safe_more {A} (m : program A) t b b' Post : safe m t b Post -> b <= b' -> safe m t b' Post.
Proof. intros Safe Le u U Bound; specialize (Safe u U Bound); lra. Qed.
Lemma safe_certain {A} (m : program A) t b Post : 1 <= b -> safe m t b Post.
Proof. intros Le u U _; apply E_le; auto; intros r _; specialize (U r); lra. Qed.

Lemma E_and_then {A B} (m : program A) (k : A -> program B) u : forall t,
  E (run (and_then m k) t) u =
  E (run m t) (fun r => match fst r with Some a => E (run (k a) (snd r)) u | None => u (None, snd r) end).
Proof. induction m; intros t; cbn [and_then run]; rewrite ?E_ret, ?E_bind; auto using E_ext. Qed.
Lemma safe_then {A B} (m : program A) (k : A -> program B) t b Middle Post : safe m t b Middle ->
  (forall a t b, Middle a t b -> safe (k a) t b Post) -> safe (and_then m k) t b Post.
Proof.
  intros First Rest u U Bound; rewrite E_and_then. apply First.
  - intros [[a|] t']; cbn [fst snd]; [apply E_le|]; auto.
  - intros a t' b' Holds; now apply (Rest a t' b').
Qed.

(* [asks m d n k]: m draws n times from d, and goes on with k of the draws. *)
Definition asks {A X} (m : program A) (d : distribution X) (n : positive) (k : list X -> program A) :=
  proper d /\ forall t, run m t = bind (iid d (Pos.to_nat n)) (fun draws => run (k draws) (t + size n)).
Lemma observe_asks {A} F p n (k : _ -> program A) :
  asks (Observe F p n k) (emit (state_at p)) n (fun draws => k (tally same_observation draws)).
Proof. split; auto. Qed.
Lemma explore_asks {A} F p n (k : _ -> program A) :
  asks (Explore F p n k) (exploration (state_at p)) n (fun draws => k (tally same_transition draws)).
Proof. split; auto. Qed.
Lemma rollout_asks {A} F f n keep (k : _ -> _ -> program A) :
  asks (Rollout F f n keep k) (episode f H start) n (fun draws => k (total_payoff draws) (map actions (firstn keep draws))).
Proof. split; auto. Qed.

(* What is left may depend on the draws, as long as its mean is affordable. *)
Lemma safe_draw_mean {A X} (m : program A) (d : distribution X) n k t b left Post : asks m d n k ->
  E (iid d (Pos.to_nat n)) left <= b ->
  (forall draws, possible (iid d (Pos.to_nat n)) draws -> safe (k draws) (t + size n) (left draws) Post) ->
  safe m t b Post.
Proof.
  intros [Proper Run] Mean Rest u U Bound; rewrite Run, E_bind. eapply Rle_trans; [|exact Mean].
  apply E_mono; auto; intros draws Possible; now apply Rest.
Qed.
(* Spend e on a good event. *)
Lemma safe_draw {A X} (m : program A) (d : distribution X) n k t b e Good Post : asks m d n k ->
  whp (iid d (Pos.to_nat n)) e Good -> e <= b ->
  (forall draws, possible (iid d (Pos.to_nat n)) draws -> Good draws -> safe (k draws) (t + size n) (b - e) Post) ->
  safe m t b Post.
Proof.
  intros [Proper Run] Likely Le Rest u U Bound; rewrite Run, E_bind. replace b with (b - e + e) by ring.
  apply E_le_whp with Good; auto; [lra| |]; intros; [apply E_le; auto|now apply Rest].
Qed.

Lemma safe_guarantees {A} (m : program A) delta (P : A -> R -> Prop) :
  safe m 0 delta (fun a t b => P a t /\ 0 <= b) -> guarantees m delta P.
Proof.
  intros Safe; apply Safe; [intros; indicators; lra|]. intros a t b [Holds Left]; cbn [fst snd].
  indicators; [exfalso; eauto|lra].
Qed.
End Hoare.
Global Hint Resolve episode_proper : core.
Global Hint Extern 0 (proper (exploration _)) => apply exploration_proper : core.
Global Hint Extern 0 (proper (run _ _)) => apply run_proper : core.
