(* Ville's inequality for the checker, whose capital must also pay for its restarts. *)
From Lsvee Require Export Martingales.Accounts.

Section Capital.
Context {told : setting} {hidden : world} (zeta : Q) (T : Q -> Z).

Definition funded (c : checker) := 0 < Q2R (share c) /\ 0 <= Q2R (reserve c).
(* [part] is the fraction of delta that it starts with. *)
Record supermartingale (part : R) (capital : checker -> R) : Prop := {
  reserve_kept : forall c, funded c -> part * Q2R (reserve c) <= capital c;
  starts_with : forall d left F U L g, capital (fresh d left F U L g) = part * (Q2R d + Q2R left);
  fair_round : forall c p, funded c ->
    E (play (played p) (detours p)) (fun seen => capital (check zeta T c p seen)) <= capital c }.

Lemma supermartingale_sum a b A B :
  supermartingale a A -> supermartingale b B -> supermartingale (a + b) (fun c => A c + B c).
Proof.
  intros [A1 A2 A3] [B1 B2 B3]; split.
  - intros c Funded; specialize (A1 c Funded); specialize (B1 c Funded); lra.
  - intros; rewrite A2, B2; lra.
  - intros c p Funded; rewrite E_plus; apply Rplus_le_compat; auto.
Qed.
Lemma proper_answer m : proper (answer m).
Proof. destruct m; cbn [answer]; auto. Qed.
Lemma restart_cases d c : restart d c = c \/
  0 < Q2R d <= Q2R (reserve c) /\ restart d c = fresh d (Qred (reserve c - d)) (live c) (upper c) (lower c) (chosen c).
Proof. unfold restart. destruct (Qleb_spec d 0), (Qleb_spec d (reserve c)); rewrite Q2R_0 in *; cbn [orb negb]; auto. Qed.
Lemma begin_funded delta d F first : 0 < Q2R d <= Q2R delta -> funded (begin delta d F first).
Proof. split; cbn [begin fresh share reserve]; autorewrite with q2r; lra. Qed.

(* The checker's capital starts at this part of delta, and guards the claim. *)
Definition guarded (part : R) F (holds : checker -> Prop) := exists capital,
  guards answer (update zeta T) funded holds capital /\
  forall delta d first, holds (begin delta d F first) /\ capital (begin delta d F first) = part * Q2R delta.

Theorem guarded_by part capital (claim : list (list (nat * nat)) -> Q -> Q -> list nat -> Prop) F :
  let holds c := claim (live c) (upper c) (lower c) (chosen c) in
  0 <= part -> supermartingale part capital -> (forall first, claim F 1%Q 0%Q first) ->
  (forall c p seen, funded c -> holds c -> capital (check zeta T c p seen) < 1 -> holds (check zeta T c p seen)) ->
  guarded part F holds.
Proof.
  intros holds Part [Kept Starts Fair] First Step. exists capital; split; [split|].
  - intros c [p|d] seen Funded; [easy|]; cbn [update]. destruct (restart_cases d c) as [->|[? ->]]; [easy|now apply begin_funded with (F := live c) (first := chosen c)].
  - intros c Funded; specialize (Kept c Funded); destruct Funded; nra.
  - intros c [p|d] Funded; [now apply Fair|]; cbn [answer update]; rewrite E_ret. specialize (Kept c Funded).
    destruct (restart_cases d c) as [->|[_ ->]]; rewrite ?Starts; autorewrite with q2r; lra.
  - intros c [p|d] seen Funded _ Holds; [now apply Step|]; cbn [update]. now destruct (restart_cases d c) as [->|[_ ->]].
  - split; [apply First|]. unfold begin; rewrite Starts; autorewrite with q2r; lra.
Qed.
Theorem guarded_always part F holds delta : guarded part F holds -> always zeta T delta F (part * Q2R delta) holds.
Proof.
  intros (capital & Guards & Start) choose n d first Proper Share. destruct (Start delta d first) as [Holds <-].
  apply ville with funded; auto using proper_answer, begin_funded.
Qed.
End Capital.
