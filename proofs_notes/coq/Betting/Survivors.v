(* Dropping other pairs, and then those on no whole path, leaves a member a member. *)
From Coq Require Import FMapPositive Lia.
From Lsvee Require Export Statements Algorithm.Betting.
Export Stochastic.
Local Open Scope nat_scope.

Fixpoint through (f : nat -> nat) (h : nat) (layers : list (list (nat * nat))) : Prop :=
  match layers with [] => True | layer :: rest => In (f h, f (S h)) layer /\ through f (S h) rest end.
Lemma through_nth f layers : forall k,
  through f k layers <-> forall h, h < length layers -> In (f (k + h), f (S (k + h))) (nth h layers []).
Proof.
  induction layers as [|layer rest IH]; intros k; cbn [through length]; [easy|]. rewrite IH; split.
  - intros [Here Below] [|h] Level; [now rewrite Nat.add_0_r|]. rewrite Nat.add_succ_r; apply Below; lia.
  - intros All; split; [rewrite <- (Nat.add_0_r k); apply (All 0); lia|].
    intros h Level; rewrite Nat.add_succ_comm; apply (All (S h)); lia.
Qed.
Lemma member_through {told : setting} f F : member f F <-> length F = H /\ through f 0 F.
Proof. unfold member; rewrite through_nth; split; intros [<- ?]; auto. Qed.

Lemma among_complete i nodes : In i nodes -> among nodes i = true.
Proof.
  unfold among; rewrite PositiveMap.mem_find. induction nodes as [|j nodes IH]; [easy|]; cbn [fold_right].
  destruct (Nat.eq_dec j i) as [->|Other]; [now rewrite PositiveMap.gss|].
  rewrite PositiveMap.gso by lia. intros [?|?]; [easy|auto].
Qed.
Lemma going_on_keeps f layers : forall h, through f h layers ->
  through f h (going_on layers) /\ length (going_on layers) = length layers.
Proof.
  induction layers as [|layer rest IH]; intros h; [easy|]. intros [Here [Below Length]%IH]; cbn [going_on length].
  rewrite <- Length. destruct (going_on rest) as [|below others]; [easy|]. do 2 (split; try easy).
  apply filter_In; split; [easy|]. apply among_complete, (in_map fst _ _ (proj1 Below)).
Qed.
Lemma reached_keeps f layers : forall h open, through f h layers -> open (f h) = true ->
  through f h (reached open layers) /\ length (reached open layers) = length layers.
Proof.
  induction layers as [|layer rest IH]; intros h open; [easy|]. intros [Here Below] Open; cbn [reached through length].
  assert (Kept : In (f h, f (S h)) (filter (fun e => open (fst e)) layer)) by now apply filter_In.
  destruct (IH (S h) _ Below (among_complete _ _ (in_map snd _ _ Kept))); auto.
Qed.
Lemma spare_keeps f keep layers : forall k, through f k layers ->
  (forall h, h < k + length layers -> keep h (f h, f (S h)) = true) ->
  through f k (spare keep k layers) /\ length (spare keep k layers) = length layers.
Proof.
  induction layers as [|layer rest IH]; intros k; [easy|]. intros [Here Below] Keep; cbn [spare through length] in *.
  destruct (IH _ Below); [intros; apply Keep; lia|]. repeat split; auto. apply filter_In; split; [easy|apply Keep; lia].
Qed.

Theorem member_stays {told : setting} f keep F : member f F -> (forall h, h < H -> keep h (f h, f (S h)) = true) ->
  member f (trim (spare keep 0 F)).
Proof.
  rewrite !member_through; intros [<- Path] Keep. destruct (spare_keeps f keep F 0 Path Keep) as [Spared <-].
  destruct (going_on_keeps _ _ _ Spared) as [Onward <-]. now destruct (reached_keeps _ _ _ (fun _ => true) Onward).
Qed.
Lemma member_first {told : setting} f F : 0 < H -> member f F -> In (f 0, f 1) (hd [] F).
Proof. intros Pos [_ All]; destruct F; apply (All 0 Pos). Qed.

Theorem betting_classes_proved : betting_classes.
Proof.
  intros told; split.
  - intros n i Row; apply member_through; split; [apply repeat_length|]. unfold table; generalize 0 at 1.
    induction H as [|levels IH]; intros h; [easy|]. split; [apply (in_map (fun i => (i, i))), in_seq; lia|apply IH].
  - intros widths f Length Choice; apply member_through; rewrite <- Length in *; clear Length.
    change (forall h, h <= length widths -> f (0 + h) < nth h widths 1) in Choice. revert Choice; generalize 0 at 1 3.
    induction widths as [|n below IH]; intros k Choice; [easy|]; cbn [product length through] in *.
    destruct (IH (S k)) as [-> ?]; [intros h ?; rewrite Nat.add_succ_comm; apply (Choice (S h)); lia|].
    repeat split; auto. pose proof (Choice 0) as Here; pose proof (Choice 1) as Next.
    rewrite Nat.add_0_r in Here; rewrite Nat.add_1_r in Next. apply in_prod; apply in_seq; destruct below; simpl in *; lia.
Qed.
