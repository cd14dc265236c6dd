(* Episodes of an actor: the range of their returns, and bets on a round of them. *)
From Lsvee Require Export Martingales.Accounts.
Export Actors.

Lemma iid_fair {A} (d : distribution A) u n : proper d -> E d (fun a => exp (u a)) <= 1 ->
  E (iid d n) (fun seen => exp (sum_over u seen)) <= 1.
Proof.
  intros Proper Fair; induction n as [|n IH]; cbn [iid]; [rewrite E_ret; simpl; rewrite exp_0; lra|].
  rewrite E_bind; eapply Rle_trans; [|apply Fair]. apply E_mono; auto; intros a _. rewrite E_bind.
  rewrite (E_ext _ _ (fun others => exp (u a) * exp (sum_over u others))) by (intros; rewrite E_ret; apply exp_plus).
  rewrite E_mult. pose proof (exp_pos (u a)); nra.
Qed.
Lemma settle_fair {A} (d : distribution A) (X : A -> Z) mu w n a : proper d -> (forall e, 0 <= X e)%Z ->
  E d (fun e => real (X e)) <= mu -> E (iid d n) (fun seen => worth mu (settle w (tally Z.eq_dec (map X seen)) a)) <= worth mu a.
Proof.
  intros. rewrite (E_ext _ _ (fun seen => worth mu a * exp (sum_over (fun e => growth mu w (X e)) seen)))
    by (intros; now rewrite worth_settle, sum_over_map).
  rewrite E_mult; apply at_most_times; [left; apply worth_positive|]. apply iid_fair, wager_fair; auto.
Qed.
Lemma earned_payoff e : Q2R (earned e) = Q2R (payoff e).
Proof. induction e as [|[[x a] r] e IH]; [easy|]. cbn [earned fold_right payoff snd]; autorewrite with q2r; now rewrite <- IH. Qed.
Lemma Q2R_1 : Q2R 1 = 1.
Proof. unfold Q2R; simpl; lra. Qed.

Section Episodes.
Context {told : setting} {hidden : world}.

Lemma proper_roam pi eta : forall past s, proper (roam pi eta past s).
Proof. induction eta; intros; cbn [roam]; auto. apply proper_bind; auto; intros x. apply proper_bind; auto; intros [r s']; auto. Qed.
Lemma proper_episode_of pi : proper (episode_of pi).
Proof. apply proper_bind; auto using proper_roam. Qed.
Hint Resolve proper_roam proper_episode_of : core.
Lemma E_roam pi eta past s u : E (roam pi (S eta) past s) u = E (emit s) (fun x => let a := legal (pi past x) in
  E (respond s x a) (fun '(r, s') => E (roam pi eta (past ++ [(x, a, r)]) s') (fun rest => u ((x, a, r) :: rest)))).
Proof.
  cbn [roam]; rewrite E_bind; apply E_ext; intros x; rewrite E_bind; apply E_ext; intros [r s'].
  rewrite E_bind; apply E_ext; intros; now rewrite E_ret.
Qed.
Lemma possible_roam pi eta past s e : possible (roam pi (S eta) past s) e -> exists x r s' rest, let a := legal (pi past x) in
  possible (emit s) x /\ possible (respond s x a) (r, s') /\ possible (roam pi eta (past ++ [(x, a, r)]) s') rest /\ e = (x, a, r) :: rest.
Proof.
  cbn [roam]; intros (x & Seen & ([r s'] & Move & (rest & Rest & <-%possible_ret)%possible_bind)%possible_bind)%possible_bind; auto.
  now exists x, r, s', rest.
Qed.
Lemma legal_id a : (a < K)%nat -> legal a = a.
Proof. unfold legal; now intros ->%Nat.ltb_lt. Qed.

Hypothesis Bounded : bounded.
Lemma legal_valid a : (legal a < K)%nat.
Proof. unfold legal; destruct (Nat.ltb_spec a K); [easy|apply Bounded]. Qed.
Hint Resolve legal_valid : core.
Lemma roam_range pi eta : forall past s sum e, reachable eta s sum -> possible (roam pi eta past s) e -> 0 <= Q2R (payoff e) <= 1 - sum.
Proof.
  induction eta as [|eta IH]; intros past s sum e Reach.
  - intros <-%possible_ret; cbn [payoff]; rewrite Q2R_0. apply Bounded in Reach; lra.
  - intros (x & r & s' & rest & Seen & Move & Rest & ->)%possible_roam.
    assert (0 <= Q2R r) by (eapply reward_nonnegative; eauto).
    apply (IH _ _ (sum + Q2R r)) in Rest; [|eapply at_next; eauto]. cbn [payoff]; rewrite Q2R_plus; lra.
Qed.
Lemma payoff_within pi e : possible (episode_of pi) e -> 0 <= Q2R (payoff e) <= 1.
Proof. intros (s & Start%at_start & Roam)%possible_bind; auto. eapply roam_range in Roam; eauto; lra. Qed.
Lemma value_within pi : 0 <= value_of pi <= 1.
Proof. apply E_within; eauto using payoff_within. Qed.
Lemma mean_earned pi : E (episode_of pi) (fun e => real (grid (earned e))) <= value_of pi.
Proof. apply E_mono; auto; intros e ?%payoff_within. rewrite <- earned_payoff in *. now apply grid_below. Qed.
End Episodes.
Global Hint Resolve proper_roam proper_episode_of legal_valid : core.

Theorem actors_extend_policies_proved : actors_extend_policies.
Proof.
  intros told hidden g d u Bounded. unfold episode_of, episode; rewrite !E_bind; apply E_ext; intros s.
  enough (From : forall eta past s u, (length past + eta = H)%nat ->
    E (roam (fun past => act g d (length past)) eta past s) u = E (walk (act g d) eta s) u) by now apply From.
  clear u s; induction eta as [|eta IH]; intros past s u Level; [easy|]. rewrite E_roam, E_walk; apply E_ext; intros x; cbv zeta.
  rewrite legal_id by now apply act_valid. replace (H - S eta)%nat with (length past) by lia.
  apply E_ext; intros [r s']. apply IH; rewrite app_length; simpl; lia.
Qed.

(* The first of the best. *)
Fixpoint argmax (n : nat) (q : nat -> R) : nat := match n with O => O | S a => if Rle_dec (q a) (best a q) then argmax a q else a end.
Lemma argmax_spec n q : (0 < n)%nat -> (argmax n q < n)%nat /\ q (argmax n q) = best n q.
Proof.
  intros Pos. enough ((argmax n q <= pred n)%nat /\ q (argmax n q) = best n q) by (split; [lia|easy]). clear Pos.
  induction n as [|a [IH Best]]; [easy|]. cbn [argmax best pred]. unfold Rmax; repeat destruct Rle_dec; split; lia || lra.
Qed.
