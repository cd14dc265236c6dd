(* The problems of Appendix A.1, and the values of their states and policies. *)
From Lsvee Require Export Lower.Bandit Model.Values.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma coin_possible {A} p (a b x : A) : possible (coin p a b) x -> x = a \/ x = b.
Proof. intros (w & [[= _ <-]|[[= _ <-]|[]]] & _); auto. Qed.
Lemma Q2R_1 : Q2R 1 = 1.
Proof. unfold Q2R; simpl; lra. Qed.

Definition prefix (q p : path) := q = firstn (length q) p.
Lemma prefix_step q a : forall p, (length q < length p)%nat -> prefix (q ++ [a]) p <-> prefix q p /\ a = nth (length q) p O.
Proof.
  unfold prefix; induction q as [|b q IH]; intros [|c p] Short; simpl in Short; try lia; cbn [app length firstn nth].
  - intuition congruence.
  - specialize (IH p ltac:(lia)). split; [intros [= -> [? ?]%IH]; split; congruence|].
    intros [[= -> ?] ?]; f_equal; tauto.
Qed.
Lemma length_step (q : path) a : length (q ++ [a]) = S (length q).
Proof. apply last_length. Qed.
Lemma regressor_cases gap p q :
  (prefix q p /\ history_regressor gap p q = 1 / 2 + gap) \/ (~ prefix q p /\ history_regressor gap p q = 1 / 2).
Proof. unfold history_regressor; destruct same_path; [left|right]; split; auto; lra. Qed.
Lemma regressor_full gap p q : length q = length p ->
  (q = p /\ history_regressor gap p q = 1 / 2 + gap) \/ (q <> p /\ history_regressor gap p q = 1 / 2).
Proof. intros Same; generalize (regressor_cases gap p q); unfold prefix; now rewrite Same, firstn_all. Qed.

(* Along p, the regressor of p rates the next action of p strictly above every other, so its greedy policy takes p.
   claims: prop2.greedy *)
Lemma greedy_follows gap p q a : 0 < gap -> prefix q p -> (length q < length p)%nat -> a <> nth (length q) p O ->
  history_regressor gap p (q ++ [a]) < history_regressor gap p (q ++ [nth (length q) p O]).
Proof.
  intros Pos On Short Other.
  destruct (regressor_cases gap p (q ++ [a])) as [[Wrong ->]|[_ ->]]; [apply prefix_step in Wrong; tauto|].
  destruct (regressor_cases gap p (q ++ [nth (length q) p O])) as [[_ ->]|[[] _]]; [lra|now apply prefix_step].
Qed.

Lemma best_at_most n q c : (0 < n)%nat -> (forall a, (a < n)%nat -> q a <= c) -> best n q <= c.
Proof. intros Pos Below. pose proof (Below O Pos) as First; clear Pos. induction n; cbn [best]; [|apply Rmax_lub]; auto 6. Qed.

Lemma needle_exists {told : setting} gap p : 0 <= gap <= 1 / 2 -> full_path p -> exists hidden, needle gap p hidden.
Proof.
  intros Range Full. set (good (s : nat * bool) a := (snd s && (a =? nth (fst s) p O))%bool).
  unshelve eexists {|
    state := nat * bool; start := (O, true); next s a := (S (fst s), good s a); emit s := ret (N.of_nat (fst s));
    reward s _ a := if S (fst s) =? H then coin (1 / 2 + if good s a then gap else 0) 1%Q 0%Q else ret 0%Q |}.
  - intros; apply proper_ret.
  - intros s x a; cbv beta; destruct Nat.eqb; [apply coin_proper; destruct (good s a); lra|auto].
  - intros s x a r; cbv beta; destruct Nat.eqb; [intros [->| ->]%coin_possible|intros <-%possible_ret]; rewrite ?Q2R_0, ?Q2R_1; lra.
  - split; [easy|]. now exists pair.
Qed.

(* The path that a policy takes, given that it sees only the level and rewards of 0. *)
Fixpoint route (pi : history_policy) (eta : nat) (q : path) (past : list transition) : path :=
  match eta with
  | O => q
  | S eta => let x := N.of_nat (length q) in route pi eta (q ++ [pi past x]) (past ++ [(x, pi past x, 0%Q)])
  end.
Lemma route_length pi eta : forall q past, length (route pi eta q past) = (length q + eta)%nat.
Proof. induction eta as [|eta IH]; intros; cbn [route]; rewrite ?IH, ?length_step; lia. Qed.
Definition reactive {told : setting} (f : nat) : history_policy := fun _ => policy f.
Lemma value_is_worth {told : setting} {hidden : world} f eta : forall s past, value f eta s = worth (reactive f) eta s past.
Proof.
  induction eta as [|eta IH]; intros s past; [unfold value; simpl; rewrite Q2R_0; ring|].
  rewrite value_step; cbn [worth]; apply E_ext; intros x.
  erewrite (E_ext _ (fun r => _ + _)) by (intros; now rewrite <- IH). now rewrite E_plus, E_const.
Qed.

Section Needle.
Context {told : setting} {hidden : world} (gap : R) (p : path) (Needle : needle gap p hidden).
Let Length : length p = H := proj1 (proj1 Needle).

Lemma state_after q a : next (state_at q) a = state_at (q ++ [a]).
Proof. unfold state_at; now rewrite fold_left_app. Qed.
(* Whatever the actions, an episode shows only its levels, and pays only at its end: Ber(1/2 + gap) after p, else Ber(1/2).
   claims: prop1.bandit *)
Lemma needle_at q : emit (state_at q) = ret (N.of_nat (length q)) /\ forall x a,
  reward (state_at q) x a = if S (length q) =? H then coin (history_regressor gap p (q ++ [a])) 1%Q 0%Q else ret 0%Q.
Proof.
  pose proof Length as Full. pose proof Needle as (_ & node & Start & Moves).
  assert (exists good, state_at q = node (length q) good /\ ((length q <= H)%nat -> good = true <-> prefix q p)) as (good & -> & Good).
  { induction q as [|a q (good & At & Good)] using rev_ind; [now exists true|].
    rewrite <- state_after, At, length_step. eexists; split; [apply (Moves _ _ 0%N)|].
    intros; rewrite prefix_step, andb_true_iff, Nat.eqb_eq, Good by lia; tauto. }
  split; [apply (Moves _ _ 0%N O)|]. intros x a. destruct (Moves (length q) good x a) as (_ & _ & ->).
  destruct (Nat.eqb_spec (S (length q)) H); [f_equal|easy].
  assert (Still : (good && (a =? nth (length q) p O))%bool = true <-> prefix (q ++ [a]) p)
    by (rewrite prefix_step, andb_true_iff, Nat.eqb_eq, Good by lia; tauto).
  destruct (regressor_cases gap p (q ++ [a])) as [[? ->]|[? ->]], andb; intuition (easy || lra).
Qed.
Definition needle_emit q := proj1 (needle_at q).
Definition needle_reward q := proj2 (needle_at q).

Lemma needle_payoff f eta : forall q e, possible (episode f eta (state_at q)) e ->
  0 <= Q2R (payoff e) <= if length q <? H then 1 else 0.
Proof.
  induction eta as [|eta IH]; cbn [episode]; intros q e Drawn.
  - apply possible_ret in Drawn as <-; cbn [payoff]; rewrite Q2R_0; destruct Nat.ltb; lra.
  - apply possible_bind in Drawn as (x & _ & Drawn); auto. apply possible_bind in Drawn as (r & Paid & Drawn); auto.
    rewrite state_after in Drawn. apply possible_bind in Drawn as (rest & Later%IH & <-%possible_ret); auto.
    cbn [payoff]; rewrite Q2R_plus. pose proof (reward_range _ _ _ _ Paid). rewrite needle_reward in Paid; rewrite length_step in Later.
    destruct (Nat.eqb_spec (S (length q)) H); [|apply possible_ret in Paid as <-; rewrite Q2R_0];
      destruct (Nat.ltb_spec (length q) H), (Nat.ltb_spec (S (length q)) H); lia || lra.
Qed.

Lemma needle_worth pi eta : forall q past, (length q + S eta = H)%nat ->
  worth pi (S eta) (state_at q) past = history_regressor gap p (route pi (S eta) q past).
Proof.
  induction eta as [|eta IH]; intros q past Sum; [|remember (S eta) as later]; cbn [worth route];
    rewrite needle_emit, E_ret, needle_reward; destruct (Nat.eqb_spec (S (length q)) H); try lia.
  - rewrite E_coin, Q2R_0, Q2R_1; ring.
  - rewrite E_ret, state_after, IH, Q2R_0 by (rewrite length_step; lia); apply Rplus_0_l.
Qed.

Context (Levels : (0 < H)%nat) (Gap : 0 < gap).
Lemma action_of_path h : (h < H)%nat -> (nth h p O < K)%nat.
Proof. rewrite <- Length. now apply (Forall_nth (fun a => a < K)%nat), Needle. Qed.

Lemma Vstar_of_Qstar eta q : (length q < H)%nat ->
  (forall x a, Qstar (S eta) (state_at q) x a = history_regressor gap p (q ++ [a])) ->
  Vstar (S eta) (state_at q) = history_regressor gap p q.
Proof.
  intros Short; pose proof Length as Full; pose proof (action_of_path _ Short) as Action.
  unfold Qstar; rewrite Nat.sub_1_r; cbn [pred Vstar]; intros Rated. rewrite needle_emit, E_ret. apply Rle_antisym.
  - apply best_at_most; [lia|]; intros a _; rewrite Rated. pose proof (prefix_step q a p ltac:(lia)).
    destruct (regressor_cases gap p (q ++ [a])), (regressor_cases gap p q); intuition lra.
  - eapply Rle_trans; [|apply best_ge, Action]. cbv beta; rewrite Rated. pose proof (prefix_step q (nth (length q) p O) p ltac:(lia)).
    destruct (regressor_cases gap p (q ++ [nth (length q) p O])), (regressor_cases gap p q); intuition lra.
Qed.
Lemma needle_Qstar eta : forall q x a, (length q + S eta = H)%nat ->
  Qstar (S eta) (state_at q) x a = history_regressor gap p (q ++ [a]).
Proof.
  induction eta as [|eta IH]; intros q x a Sum; unfold Qstar; rewrite Nat.sub_1_r, needle_reward; cbn [pred];
    destruct (Nat.eqb_spec (S (length q)) H); try lia.
  - rewrite E_coin, Q2R_0, Q2R_1; cbn [Vstar]; ring.
  - rewrite E_ret, Q2R_0, state_after, Vstar_of_Qstar; [ring| |intros; apply IH]; rewrite length_step; lia.
Qed.
Lemma needle_optimum : Vstar H start = 1 / 2 + gap.
Proof.
  replace H with (S (H - 1)) by lia. change start with (state_at []).
  rewrite Vstar_of_Qstar; [|easy|intros; apply needle_Qstar; simpl; lia]. now destruct (regressor_cases gap p []) as [[_ ->]|[[] _]].
Qed.
Lemma needle_shortfall pi : (route pi H [] [] = p /\ shortfall pi = 0) \/ (route pi H [] [] <> p /\ shortfall pi = gap).
Proof.
  unfold shortfall; rewrite needle_optimum. pose proof (needle_worth pi (H - 1) [] [] ltac:(simpl; lia)) as Worth.
  replace (S (H - 1)) with H in Worth by lia. change start with (state_at []); rewrite Worth.
  destruct (regressor_full gap p (route pi H [] [])) as [[? ->]|[? ->]]; [now rewrite route_length|left|right]; split; auto; lra.
Qed.

(* On the second level, the good and the bad state show the same observation, and Q* differs. *)
Lemma needle_not_reactive f : (1 < H)%nat -> (2 <= K)%nat ->
  ~ forall eta s x a, reachable (S eta) s -> possible (emit s) x -> (a < K)%nat -> f x a = Qstar (S eta) s x a.
Proof.
  intros Deep Two Fits. pose proof (action_of_path 0 Levels) as First; pose proof (action_of_path 1 Deep) as Second.
  assert (Same : forall a, (a < K)%nat -> f 1%N (nth 1 p O) = history_regressor gap p [a; nth 1 p O]).
  { intros a Action. rewrite (Fits (H - 2)%nat (state_at [a])); [apply needle_Qstar; simpl; lia| | |easy].
    - apply at_next; [|easy]. replace (S (S (H - 2))) with H by lia; constructor.
    - rewrite needle_emit; exists 1; simpl; split; [auto|lra]. }
  set (other := if nth 0 p O =? 0 then 1%nat else O).
  assert (other < K /\ other <> nth 0 p O)%nat as [Other Differs] by (unfold other; destruct (Nat.eqb_spec (nth 0 p O) 0); lia).
  apply Same in First, Other. pose proof Length as Full. clearbody other. clear - First Other Full Deep Gap Differs.
  destruct p as [|a [|b rest]]; simpl in Full; try lia. unfold history_regressor in *; cbn [nth length firstn] in *.
  do 2 destruct same_path; congruence || lra.
Qed.
End Needle.

Theorem needle_family_proved : needle_family.
Proof.
  intros told gap p Levels Two [Gap Half] Full; split; [apply needle_exists; auto; lra|]. intros hidden Needle; repeat split.
  - now apply (needle_optimum gap p).
  - intros pi; destruct (needle_shortfall gap p Needle Levels Gap pi); tauto.
  - intros Deep [f Fits]. now apply (needle_not_reactive gap p Needle Levels Gap f).
Qed.
