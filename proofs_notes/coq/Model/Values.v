(* Paths, policies, episodes and their values. *)
From Lsvee Require Export Model.Arithmetic Model.Hoare.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)
Global Hint Resolve at_start at_next incl_refl : core.

Section Values.
Context {told : setting} {hidden : world} {assumed : assumptions}.

Lemma K_ge_1 : 1 <= INR K.
Proof. apply (le_INR 1), K_positive. Qed.
Lemma H_ge_1 : 1 <= INR H.
Proof. apply (le_INR 1), H_positive. Qed.
Lemma INR_H_less_1 : INR (H - 1) = INR H - 1.
Proof. apply minus_INR, H_positive. Qed.
Lemma below_root : (H - 1 < H)%nat.
Proof. pose proof H_positive; lia. Qed.
Lemma M_ge_1 : 1 <= INR M.
Proof.
  apply (le_INR 1). pose proof H_positive. assert (Start : reachable (S (H - 1)) start).
  { replace (S (H - 1)) with H by lia; constructor. }
  apply level_complete in Start. pose proof (level_size (S (H - 1))). destruct level; [easy|simpl in *; lia].
Qed.
Lemma sqrt_K : 1 <= sqrt (INR K) /\ sqrt (INR K) * sqrt (INR K) = INR K.
Proof. pose proof K_ge_1; split; [rewrite <- sqrt_1; now apply sqrt_le_1_alt|apply sqrt_sqrt, pos_INR]. Qed.

Lemma state_at_child p a : state_at (p ++ [a]) = next (state_at p) a.
Proof. unfold state_at; now rewrite fold_left_app. Qed.
Lemma valid_root : valid [].
Proof. split; [apply H_positive|constructor]. Qed.
Lemma valid_reachable p : valid p -> reachable (H - length p) (state_at p).
Proof.
  induction p as [|a p IH] using rev_ind; intros [Short Actions]; [rewrite Nat.sub_0_r; constructor|].
  apply Forall_app in Actions as [Actions Last%Forall_inv]. rewrite app_length in *; simpl in *.
  rewrite state_at_child; apply at_next; auto.
  replace (S (H - (length p + 1))) with (H - length p)%nat by lia. apply IH; split; auto; lia.
Qed.
Lemma valid_left p : valid p -> (H - length p = S (H - length p - 1))%nat.
Proof. intros [Short _]; lia. Qed.

Lemma policy_lt f x : (policy f x < K)%nat.
Proof. apply greedy_lt; auto. Qed.
Hint Resolve policy_lt : core.
Lemma policy_best f x a : (a < K)%nat -> Q2R (class f x a) <= Q2R (prediction f x).
Proof.
  unfold prediction, policy; rewrite (greedy_best K (class f) x (fun a => Q2R (class f x a))) by auto.
  apply (best_ge K (fun a => Q2R (class f x a))).
Qed.
Lemma predicted_range f eta s : 0 <= predicted f eta s <= 1.
Proof. destruct eta; simpl; [lra|]. split; [apply E_ge|apply E_le]; auto; intros; apply class_range. Qed.
Lemma predicted_star eta s : reachable eta s -> predicted f_star eta s = Vstar eta s.
Proof.
  destruct eta; intros Reach; [easy|]. apply E_ext_possible; auto; intros.
  apply greedy_best; auto; intros; now apply realizable.
Qed.

(* G is what is left of F, and f* is in it. *)
Definition narrows (G F : survivors) := incl G F /\ alive G.
Lemma narrows_refl F : alive F -> narrows F F.
Proof. split; auto. Qed.
Lemma narrows_trans F G I : narrows I G -> narrows G F -> narrows I F.
Proof. intros [? ?] [? ?]; split; eauto using incl_tran. Qed.
Lemma narrows_filter keep F : alive F -> In f_star (filter keep F) -> narrows (filter keep F) F.
Proof. intros [_ ?] ?; pose proof (filter_shorter keep F). split; [apply incl_filter|split; [easy|lia]]. Qed.
Lemma alive_first F : alive F -> In (hd O F) F.
Proof. intros [Star _]; destruct F; simpl; auto. Qed.
Lemma alive_size F : alive F -> (0 < length F <= N)%nat.
Proof. intros [? ?]; destruct F; [easy|simpl in *; lia]. Qed.
Lemma spread_weaken F G eta s b b' : spread_at_most F eta s b -> incl G F -> b <= b' -> spread_at_most G eta s b'.
Proof. intros Spread Sub Le f g I J; specialize (Spread f g (Sub _ I) (Sub _ J)); lra. Qed.
Lemma accurate_weaken V F G eta s r r' : accurate V F eta s r -> incl G F -> r <= r' -> accurate V G eta s r'.
Proof. intros Accurate Sub Le f I; specialize (Accurate f (Sub _ I)); lra. Qed.

Lemma E_exploration s u : E (exploration s) u =
  E (emit s) (fun x => E (uniform K) (fun a => E (reward s x a) (fun r => u (x, a, r)))).
Proof. unfold exploration; repeat (rewrite E_bind; apply E_ext; intro); apply E_ret. Qed.
Lemma possible_exploration s x a r : possible (exploration s) (x, a, r) ->
  possible (emit s) x /\ (a < K)%nat /\ 0 <= Q2R r <= 1.
Proof.
  intros (y & ? & Rest)%possible_bind; auto. apply possible_bind in Rest as (b & ?%possible_uniform & Rest); auto.
  apply possible_bind in Rest as (q & ?%reward_range & [= <- <- <-]%possible_ret); auto.
Qed.

Lemma E_episode f eta s u : E (episode f (S eta) s) u = E (emit s) (fun x => let a := policy f x in
  E (reward s x a) (fun r => E (episode f eta (next s a)) (fun rest => u ((x, a, r) :: rest)))).
Proof. cbn [episode]; repeat (rewrite E_bind; apply E_ext; intro); apply E_ret. Qed.
Lemma possible_episode f eta : forall s e, possible (episode f eta s) e ->
  length (actions e) = eta /\ Forall (fun a => a < K)%nat (actions e) /\ 0 <= Q2R (payoff e).
Proof.
  induction eta as [|eta IH]; cbn [episode]; intros s e Draw.
  - apply possible_ret in Draw as <-; simpl; rewrite Q2R_0; auto using Rle_refl.
  - apply possible_bind in Draw as (x & _ & Draw); auto. apply possible_bind in Draw as (r & ?%reward_range & Draw); auto.
    apply possible_bind in Draw as (rest & (<- & ? & ?)%IH & <-%possible_ret); auto.
    simpl; rewrite Q2R_plus; repeat split; auto; lra.
Qed.
Lemma value_step f eta s : value f (S eta) s =
  E (emit s) (fun x => E (reward s x (policy f x)) Q2R + value f eta (next s (policy f x))).
Proof.
  unfold value; rewrite E_episode; apply E_ext; intros x; cbn [payoff]; cbv zeta.
  set (later := E (episode f eta _) (fun e => Q2R (payoff e))).
  rewrite (E_ext _ _ (fun r => Q2R r + later)); [now rewrite E_plus, E_const by auto|]. intros r.
  now rewrite (E_ext _ _ _ (fun e => Q2R_plus _ _)), E_plus, E_const by auto.
Qed.
Lemma value_0 f s : value f 0 s = 0.
Proof. unfold value; simpl; rewrite Q2R_0; lra. Qed.
Lemma value_range f eta : forall s, 0 <= value f eta s <= Vstar eta s.
Proof.
  split; [apply E_ge; auto; intros e Draw%possible_episode; apply Draw|]. revert s.
  induction eta as [|eta IH]; intros s; [rewrite value_0; simpl; lra|].
  rewrite value_step; apply E_mono; auto; intros x _. eapply Rle_trans; [|apply (best_ge K _ (policy f x)); auto].
  apply Rplus_le_compat_l, IH.
Qed.

(* The episode e, from s, visits a state that is not [Known]. *)
Fixpoint escapes (Known : nat -> state -> Prop) eta s (e : list transition) : Prop :=
  match eta, e with
  | S below, t :: rest => ~ Known eta s \/ escapes Known below (next s (snd (fst t))) rest
  | _, _ => False
  end.
Definition escape_chance Known f eta s := Pr (episode f eta s) (escapes Known eta s).
Lemma escape_chance_0 Known f s : escape_chance Known f 0 s = 0.
Proof. unfold escape_chance, Pr; simpl; indicators; [easy|lra]. Qed.
Lemma escape_chance_unknown Known f eta s : ~ Known (S eta) s -> 1 <= escape_chance Known f (S eta) s.
Proof.
  intros Unknown; unfold escape_chance, Pr; rewrite E_episode; cbn [escapes]; cbv zeta.
  do 3 (apply E_ge; auto; intros ? _). indicators; [lra|tauto].
Qed.
Lemma escape_chance_known (Known : nat -> state -> Prop) f eta s : Known (S eta) s ->
  escape_chance Known f (S eta) s = E (emit s) (fun x => escape_chance Known f eta (next s (policy f x))).
Proof.
  intros Here; unfold escape_chance, Pr; rewrite E_episode; cbn [escapes fst snd]; cbv zeta.
  apply E_ext; intros x; rewrite E_const by auto. apply E_ext; intros; indicators; try lra; tauto.
Qed.
Lemma escapes_at Known eta : forall s e, escapes Known eta s e ->
  exists n, (n < eta)%nat /\ ~ Known (eta - n)%nat (fold_left next (firstn n (actions e)) s).
Proof.
  induction eta as [|eta IH]; intros s [|t e]; try easy.
  intros [Here|(n & ? & Later)%IH]; [exists O|exists (S n)]; split; auto; lia.
Qed.

Lemma In_firstn {A} n (l : list A) a : In a (firstn n l) -> In a l.
Proof. intros; rewrite <- (firstn_skipn n l); apply in_or_app; auto. Qed.
Lemma prefixes_valid f e : possible (episode f H start) e -> Forall valid (prefixes (actions e)).
Proof.
  intros (_ & Actions & _)%possible_episode. apply Forall_forall; intros p (n & <- & ?%in_seq)%in_map_iff.
  split; [rewrite firstn_length; lia|]. rewrite Forall_forall in *; eauto using In_firstn.
Qed.
Lemma prefixes_length p : length (prefixes p) = (H - 1)%nat.
Proof. unfold prefixes; now rewrite map_length, seq_length. Qed.
(* If the root is known, an episode that escapes does so at one of the prefixes that get trained. *)
Lemma escapes_at_prefix (Known : nat -> state -> Prop) f e :
  possible (episode f H start) e -> Known H start -> escapes Known H start e ->
  exists p, In p (prefixes (actions e)) /\ (0 < length p)%nat /\ ~ Known (H - length p)%nat (state_at p).
Proof.
  intros (Length & _)%possible_episode Root (n & Lt & Unknown)%escapes_at.
  assert (n <> O) by (intros ->; now rewrite Nat.sub_0_r in Unknown).
  exists (firstn n (actions e)); rewrite firstn_length_le by lia. repeat split; [|lia|easy].
  apply in_map_iff; exists n; split; auto; apply in_seq; lia.
Qed.
End Values.
Global Hint Extern 0 (policy _ _ < K)%nat => apply policy_lt : core.
