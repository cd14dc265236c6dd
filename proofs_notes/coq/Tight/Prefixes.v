(* Step 8 of tight.md: J paths have at most min(K^l, J) distinct prefixes of length l. *)
From Lsvee Require Export Model.Values.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Lemma unseen_spec paths : forall seen, NoDup seen ->
  NoDup (unseen seen paths ++ seen) /\ incl (unseen seen paths) paths /\ incl paths (unseen seen paths ++ seen).
Proof.
  induction paths as [|p paths IH]; intros seen Distinct; cbn [unseen]; [easy|]. destruct in_dec as [Old|New].
  - destruct (IH seen Distinct) as (? & ? & ?). repeat split; auto using incl_tl. apply incl_cons; auto using in_or_app.
  - destruct (IH (p :: seen)) as ([? ?]%NoDup_remove & ? & All); [now constructor|].
    split; [now constructor|split; [apply incl_cons; simpl; auto using incl_tl|]].
    intros q [<-|Later%All]; simpl; [auto|]. rewrite in_app_iff in *; simpl in Later; tauto.
Qed.

Section Prefixes.
Context {told : setting} {hidden : world} {assumed : assumptions}.

Definition whole (p : path) := length p = H /\ Forall (fun a => a < K)%nat p.
(* The distinct paths [seen] are prefixes of at most j whole paths. *)
Definition prefixes_of_few (j : R) (seen : list path) :=
  NoDup seen /\ exists paths, INR (length paths) <= j /\ Forall whole paths /\ incl seen (flat_map prefixes paths).

Lemma prefixes_of_none : prefixes_of_few 0 [].
Proof. split; [constructor|]. exists []; simpl; auto using Rle_refl. Qed.
Lemma prefixes_of_one_more j seen p : prefixes_of_few j seen -> whole p ->
  prefixes_of_few (j + 1) (unseen seen (prefixes p) ++ seen).
Proof.
  intros (Distinct & paths & Few & Whole & Among) New. destruct (unseen_spec (prefixes p) seen Distinct) as (? & ? & _).
  split; [easy|]. exists (p :: paths); cbn [length flat_map]; rewrite S_INR. split; [lra|auto using incl_app_app].
Qed.

Lemma all_paths l : exists all, INR (length all) = INR K ^ l /\
  forall p, length p = l -> Forall (fun a => a < K)%nat p -> In p all.
Proof.
  induction l as [|l (all & Count & Complete)]; [exists [[]]; split; [easy|intros [|]; simpl; now auto]|].
  exists (map (fun '(a, p) => a :: p) (list_prod (seq 0 K) all)). split.
  - now rewrite map_length, prod_length, seq_length, mult_INR, Count.
  - intros [|a p] [=] [? ?]%Forall_cons_iff. apply in_map_iff; exists (a, p); split; [easy|].
    apply in_prod; [apply in_seq; lia|auto].
Qed.
Lemma few_prefixes j J seen : prefixes_of_few j seen -> j <= J -> INR (length seen) <= prefix_bound J (H - 1).
Proof.
  intros (Distinct & paths & Few & Whole & Among) Le. rewrite Forall_forall in Whole.
  assert (Cover : forall m, (m <= H)%nat -> exists all, INR (length all) <= prefix_bound J m /\
    forall p l, In p paths -> (0 < l <= m)%nat -> In (firstn l p) all).
  { induction m as [|m IH]; intros Deep; [exists []; split; [simpl; lra|lia]|].
    destruct IH as (shorter & Count & Complete); [lia|].
    assert (exists longest, INR (length longest) <= Rmin (INR K ^ S m) J /\ forall p, In p paths -> In (firstn (S m) p) longest)
      as (longest & Count' & Complete').
    { unfold Rmin; destruct Rle_dec.
      - destruct (all_paths (S m)) as (all & Size & All). exists all; split; [lra|]. intros p [Length Actions]%Whole.
        apply All; [apply firstn_length_le; lia|]. rewrite Forall_forall in *; eauto using In_firstn.
      - exists (map (firstn (S m)) paths); rewrite map_length; split; [lra|apply in_map]. }
    exists (shorter ++ longest); rewrite app_length, plus_INR; cbn [prefix_bound]. split; [lra|].
    intros p l Member Range; apply in_or_app. destruct (Nat.eq_dec l (S m)) as [->|]; [auto|left; apply Complete; auto; lia]. }
  destruct (Cover (H - 1)%nat) as (all & Count & Complete); [lia|]. eapply Rle_trans; [|exact Count].
  apply le_INR, NoDup_incl_length; [easy|].
  intros q (p & ? & (l & <- & ?%in_seq)%in_map_iff)%Among%in_flat_map. apply Complete; auto; lia.
Qed.
End Prefixes.
