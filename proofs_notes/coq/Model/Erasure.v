(* Without its log, the DFS-LEARN of Algorithm/Logged.v is that of Algorithm/Lsvee.v. *)
From Coq Require Import FunctionalExtensionality.
From Lsvee Require Import Algorithm.Logged.

Lemma then_ext {A B} (m : program A) (k k' : A -> program B) : (forall a, k a = k' a) -> and_then m k = and_then m k'.
Proof. intros Same; f_equal; now apply functional_extensionality. Qed.
Lemma then_assoc {A B C} (m : program A) (k : A -> program B) (l : B -> program C) :
  and_then (and_then m k) l = and_then m (fun a => and_then (k a) l).
Proof. induction m; cbn [and_then]; auto; f_equal; repeat (apply functional_extensionality; intro); auto. Qed.
Definition unlogged {A} (m : program (A * list subcall)) : program A := do (result, _) <- m; Return result.

Section Erasure.
Context {told : setting}.
Definition erases (logged : logged_searcher) (plain : searcher) := forall p F calls, plain p F calls = unlogged (logged p F calls).

Lemma visit_erases plan eta logged plain : erases logged plain -> erases (logged_visit plan eta logged) (visit plan eta plain).
Proof.
  intros Same p F calls; destruct eta; [easy|]. unfold unlogged, visit, logged_visit; rewrite then_assoc.
  apply then_ext; intros [[|] V]; [easy|apply Same].
Qed.
Lemma children_erase logged plain k p F calls : erases logged plain ->
  visit_children plain k p F calls = unlogged (logged_children logged k p F calls).
Proof.
  intros Same; induction k as [|k IH]; [easy|]. cbn [visit_children logged_children]; rewrite IH; unfold unlogged.
  rewrite !then_assoc; apply then_ext; intros [[[G earlier] left] log]; cbn [and_then]. rewrite Same; unfold unlogged.
  rewrite !then_assoc; apply then_ext; now intros [[[G' V] left'] more].
Qed.
Theorem descend_erases plan eta : erases (logged_descend plan eta) (descend plan eta).
Proof.
  induction eta as [|eta IH]; intros p F [|calls]; try reflexivity. cbn [descend logged_descend].
  rewrite (children_erase _ _ _ _ _ _ (visit_erases plan eta _ _ IH)); unfold unlogged.
  rewrite !then_assoc; apply then_ext; intros [[[G children] left] log]; cbn [and_then].
  rewrite then_assoc; apply then_ext; now intros [G' V].
Qed.
End Erasure.
