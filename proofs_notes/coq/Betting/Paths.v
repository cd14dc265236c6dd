(* Survivors only shrink, every live pair lies on a survivor, and survivors can be lost at most P times. *)
From Coq Require Import FMapPositive.
From Lsvee Require Export Betting.Survivors Algorithm.Stages Probability.Expectation.
Local Open Scope nat_scope.

Definition thinned := Forall2 (fun after before : list (nat * nat) => exists keep, after = filter keep before).
Lemma filter_all {X} (l : list X) : l = filter (fun _ => true) l.
Proof. induction l; simpl; congruence. Qed.
Lemma thinned_refl L : thinned L L.
Proof. induction L; constructor; eauto using filter_all. Qed.
Lemma thinned_trans A B : thinned A B -> forall C, thinned B C -> thinned A C.
Proof.
  induction 1 as [|a b A B [k ->] _ IH]; intros C Next; inversion Next as [|? c ? ? [k' ->]]; subst; constructor; [|now apply IH].
  exists (fun e => andb (k' e) (k e)); clear. induction c as [|e c IH]; [easy|]; simpl. destruct (k' e); simpl; now rewrite IH.
Qed.
Lemma thinned_length A B : thinned A B -> length A = length B.
Proof. induction 1; simpl; auto. Qed.
Lemma thinned_first A B : thinned A B -> length (hd [] A) <= length (hd [] B).
Proof. intros [|a b ? ? [keep ->]]; [easy|]; simpl. induction b as [|e b]; simpl; [|destruct (keep e); simpl]; lia. Qed.
Lemma thinned_nth A B : thinned A B -> forall h e, In e (nth h A []) -> In e (nth h B []).
Proof. induction 1 as [|a b A B [k ->] _ IH]; intros [|h] e; simpl; auto. now intros ?%filter_In. Qed.
Lemma thinned_differs A B : thinned A B -> A <> B -> exists h e, In e (nth h B []) /\ ~ In e (nth h A []).
Proof.
  induction 1 as [|a b A B [k ->] _ IH]; [easy|]; intros Differs.
  destruct (classic (exists e, In e b /\ k e = false)) as [(e & ? & ?)|All].
  { exists 0, e; split; [easy|]. intros [_ ?]%filter_In; congruence. }
  destruct IH as (h & e & ?); [|now exists (S h), e]. intros ->; apply Differs; f_equal. rewrite (filter_all b) at 2.
  apply filter_ext_in; intros e ?. destruct (k e) eqn:?; [easy|]. exfalso; eauto.
Qed.
Lemma trim_thins keep L : thinned (trim (spare keep 0 L)) (spare keep 0 L) /\ thinned (spare keep 0 L) L.
Proof.
  split; [|generalize 0; induction L; constructor; eauto; apply IHL]. generalize (spare keep 0 L); clear; intros L.
  apply thinned_trans with (going_on L).
  - unfold trim; generalize (fun _ : nat => true). induction (going_on L) as [|? ? IH]; constructor; eauto; apply IH.
  - induction L as [|layer rest IH]; [constructor|]; cbn [going_on]. destruct (going_on rest); constructor; eauto using filter_all.
Qed.
Lemma spare_nth keep L : forall k h e, In e (nth h (spare keep k L) []) -> keep (k + h) e = true.
Proof.
  induction L as [|layer L IH]; intros k [|h] e; cbn [spare nth]; try easy.
  - rewrite Nat.add_0_r; now intros ?%filter_In.
  - rewrite <- Nat.add_succ_comm; apply IH.
Qed.

Lemma among_sound i nodes : among nodes i = true -> In i nodes.
Proof.
  unfold among; rewrite PositiveMap.mem_find. induction nodes as [|j nodes IH]; cbn [fold_right]; [now rewrite PositiveMap.gempty|].
  destruct (Nat.eq_dec j i); [now left|]. rewrite PositiveMap.gso by lia. right; auto.
Qed.
Lemma prepend f k i layer rest : through f (S k) rest -> In (i, f (S k)) layer ->
  exists g, through g k (layer :: rest) /\ g k = i /\ forall j, k < j -> g j = f j.
Proof.
  intros Path Pair. set (g j := if j <=? k then i else f j).
  assert (Here : g k = i) by (unfold g; now rewrite Nat.leb_refl).
  assert (Later : forall j, k < j -> g j = f j) by (intros j ?; unfold g; destruct (Nat.leb_spec j k); lia).
  exists g; repeat split; auto; [now rewrite Here, Later by lia|].
  rewrite through_nth in *; intros h Level. rewrite !Later by lia; auto.
Qed.
Fixpoint onward (L : list (list (nat * nat))) : Prop :=
  match L with
  | [] => True
  | layer :: rest => onward rest /\ forall e k, In e layer -> exists f, through f k L /\ (f k, f (S k)) = e
  end.
Lemma going_on_onward L : onward (going_on L).
Proof.
  induction L as [|layer rest IH]; [easy|]; cbn [going_on]. destruct (going_on rest) as [|below others]; (split; [easy|]); intros [i j] k.
  - intros Pair. destruct (prepend (fun _ => j) k i layer [] I Pair) as (g & ? & ? & Later). exists g; rewrite (Later (S k)); auto.
  - intros Pair. destruct (proj1 (filter_In _ _ _) Pair) as [_ (e & Joins & Below)%among_sound%in_map_iff].
    destruct (proj2 IH e (S k) Below) as (f & Path & <-); cbn [fst snd] in Joins; subst j.
    destruct (prepend f k i _ _ Path Pair) as (g & ? & ? & Later). exists g; rewrite (Later (S k)); auto.
Qed.
Lemma reached_on_path L : onward L -> forall h k open e, In e (nth h (reached open L) []) ->
  exists f, through f k L /\ open (f k) = true /\ (f (k + h), f (S (k + h))) = e.
Proof.
  induction L as [|layer rest IH]; [now intros _ [|h]|]; intros [Below Here] [|h] k open e; cbn [reached nth].
  - intros [(f & ? & <-)%(Here e k) ?]%filter_In. exists f; now rewrite Nat.add_0_r.
  - intros (f & Path & ([i j] & Joins & [Pair ?]%filter_In)%among_sound%in_map_iff & <-)%(IH Below h (S k)); cbn [fst snd] in *; subst j.
    destruct (prepend f k i _ _ Path Pair) as (g & ? & <- & Later). exists g. now rewrite <- Nat.add_succ_comm, !(Later (S _)), (Later (S k + h)) by lia.
Qed.

Section Paths.
Context {told : setting}.
Definition trimmed L := forall h e, In e (nth h L []) -> exists f, member f L /\ (f h, f (S h)) = e.
Lemma trim_trimmed L : length (trim L) = H -> trimmed (trim L).
Proof.
  intros Length h e (f & Path & _ & Pair)%(reached_on_path _ (going_on_onward L) h 0). exists f; split; [|easy].
  apply member_through; split; [easy|]. now apply reached_keeps.
Qed.
Lemma member_thinned f A B : thinned A B -> member f A -> member f B.
Proof. intros Thin [Length Pairs]; split; [now rewrite <- (thinned_length _ _ Thin)|eauto using thinned_nth]. Qed.
Lemma first_factors_In i L : In i (first_factors L) <-> exists j, In (i, j) (nth 0 L []).
Proof.
  unfold first_factors; rewrite nodup_In, in_map_iff. replace (hd [] L) with (nth 0 L []) by now destruct L.
  split; [intros ([? j] & <- & ?); now exists j|intros [j ?]; now exists (i, j)].
Qed.
Lemma along_member i L : trimmed L -> In i (first_factors L) -> member (along i L) L.
Proof.
  intros Trimmed [j First]%first_factors_In. split; [now destruct (Trimmed _ _ First) as (f & [? _] & _)|].
  assert (Ahead : forall i j layer, In (i, j) layer -> In (i, ahead i layer) layer).
  { clear; intros i j layer Pair; unfold ahead. destruct find as [[a b]|] eqn:Found.
    - now apply find_some in Found as [? <-%Nat.eqb_eq].
    - apply (find_none _ _ Found), Nat.eqb_neq in Pair; easy. }
  induction h as [|h IH]; intros Level; [exact (Ahead _ _ _ First)|].
  destruct (Trimmed h _ (IH ltac:(lia))) as (f & [_ Next] & [= _ Joins]). specialize (Next _ Level); rewrite Joins in Next. exact (Ahead _ _ _ Next).
Qed.
Lemma route_nth i L h : h < length L -> nth h (route i L) 0 = along i L h.
Proof.
  intros Level; unfold route. rewrite (nth_indep _ 0 (along i L 0)) by now rewrite map_length, seq_length.
  now rewrite map_nth, seq_nth.
Qed.

Definition loses before after := exists f, member f before /\ ~ member f after.
Lemma change_loses A B : thinned A B -> trimmed B -> A <> B -> loses B A.
Proof.
  intros Thin Trimmed (h & e & Before & After)%(thinned_differs _ _ Thin). destruct (Trimmed h e Before) as (f & Member & <-).
  exists f; split; [easy|]. intros [_ Pairs]; apply After, Pairs. rewrite <- (proj1 Member).
  destruct (Nat.lt_ge_cases h (length B)); [easy|]. now rewrite nth_overflow in Before.
Qed.

(* A measure of the survivors that starts at most at P, and falls by 1 with each loss. *)
Local Open Scope R_scope.
Definition measures F (P : nat) (size : list (list (nat * nat)) -> R) :=
  (forall L, 0 <= size L <= INR P) /\ (forall f L, thinned L F -> member f L -> 1 <= size L) /\
  forall A B, thinned A B -> thinned B F -> loses B A -> size A + 1 <= size B.
Lemma count_measures {X} F (items : list X) (has : X -> list (list (nat * nat)) -> Prop) :
  (forall x A B, thinned A B -> has x A -> has x B) ->
  (forall f L, thinned L F -> member f L -> exists x, In x items /\ has x L) ->
  (forall A B, thinned A B -> thinned B F -> loses B A -> exists x, In x items /\ has x B /\ ~ has x A) ->
  measures F (length items) (fun L => sum_over (fun x => indicator (has x L)) items).
Proof.
  intros Mono Some Lost; split; [|split].
  - intros L; apply sum_over_range; intros; indicators; lra.
  - intros f L Thin (x & Item & Has)%(Some f L Thin). eapply Rle_trans; [|apply sum_over_In; [|exact Item]]; intros; cbv beta; indicators; tauto || lra.
  - intros A B Thin Within (x & Item & Before & After)%(Lost A B Thin Within).
    apply (sum_over_In (fun x => indicator (has x B) - indicator (has x A))) in Item.
    + rewrite sum_over_minus in Item. revert Item; indicators; tauto || lra.
    + intros y; specialize (Mono y A B Thin); indicators; tauto || lra.
Qed.
Local Open Scope nat_scope.

Lemma table_rows n f : member f (table H n) -> 0 < H -> f 0 < n /\ forall h, h <= H -> f h = f 0.
Proof.
  intros [Length Pairs] Levels. assert (Row : forall h, h < H -> f h < n /\ f (S h) = f h).
  { intros h Level; specialize (Pairs h Level). rewrite <- Length in Level. apply (nth_In _ []), repeat_spec in Level.
    rewrite Level in Pairs. apply in_map_iff in Pairs as (i & [= <- <-] & ?%in_seq); lia. }
  split; [now apply Row|]. induction h as [|h IH]; [easy|]; intros Level. destruct (Row h); lia.
Qed.
Theorem counted_measures F P : 0 < H -> counted F P -> length F = H /\ length (hd [] F) <= P /\ exists size, measures F P size.
Proof.
  intros Levels [_ [->|[Length ->]]]; (split; [apply repeat_length || easy|split]).
  - destruct H; [lia|]; simpl. now rewrite map_length, seq_length.
  - eexists. rewrite <- (seq_length P 0) at 2.
    assert (Row : forall f L, thinned L (table H P) -> member f L -> In (f 0) (seq 0 P) /\ forall A, member f A <-> member (fun _ => f 0) A).
    { intros f L Thin [Below Same]%(member_thinned _ _ _ Thin)%table_rows; [|easy]. split; [apply in_seq; lia|].
      intros A; split; intros [? Pairs]; (split; [easy|]); intros h Level; specialize (Pairs h Level); now rewrite (Same h), (Same (S h)) in * by lia. }
    apply (count_measures _ _ (fun i => member (fun _ => i))); [intros i; apply member_thinned| |].
    + intros f L Thin Member. destruct (Row f L Thin Member) as [? Same]. exists (f 0); now rewrite <- Same.
    + intros A B _ Thin (f & Member & Lost). destruct (Row f B Thin Member) as [? Same]. exists (f 0); now rewrite <- !Same.
  - destruct F; simpl; rewrite ?app_length; lia.
  - assert (exists items, length (concat F) = length items /\ forall h e, In e (nth h F []) -> In (h, e) items) as (items & -> & All).
    { clear; induction F as [|layer F (items & Length & All)]; [exists []; split; [easy|now intros [|h]]|].
      exists (map (Datatypes.pair 0) layer ++ map (fun x => (S (fst x), snd x)) items); split; [simpl; rewrite !app_length, !map_length; lia|].
      intros [|h] e Pair; apply in_or_app; [left; now apply in_map|right; apply in_map_iff; exists (h, e); auto]. }
    eexists; apply (count_measures _ _ (fun x L => In (snd x) (nth (fst x) L []))); [eauto using thinned_nth| |].
    + intros f L Thin [_ Pairs]. specialize (Pairs 0 Levels). exists (0, (f 0, f 1)); split; [eapply All, thinned_nth; eauto|easy].
    + intros A B Thin Within (f & [Long Pairs] & Lost). apply NNPP; intros None; apply Lost; split; [now rewrite (thinned_length _ _ Thin)|].
      intros h Level; apply NNPP; intros Gone; apply None. specialize (Pairs h Level).
      exists (h, (f h, f (S h))); split; [eapply All, thinned_nth; eauto|easy].
Qed.
End Paths.
