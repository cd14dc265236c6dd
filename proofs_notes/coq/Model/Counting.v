(* Counting the states that still lack a property, such as having been trained. *)
From Lsvee Require Export Model.Values.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section Counting.
Context {told : setting} {hidden : world} {assumed : assumptions}.
Implicit Types P Q : nat -> state -> Prop.

Definition lacking_at P eta := sum_over (fun s => indicator (~ P eta s)) (level eta).
(* Among the states with 1 to n actions left. *)
Fixpoint lacking P n := match n with O => 0 | S below => lacking P below + lacking_at P n end.

Lemma lacking_at_range P eta : 0 <= lacking_at P eta <= INR M.
Proof.
  pose proof (le_INR _ _ (level_size eta)). enough (0 <= lacking_at P eta <= INR (length (level eta))) by lra.
  apply sum_over_range; intros; indicators; lra.
Qed.
Lemma lacking_range P n : 0 <= lacking P n <= INR n * INR M.
Proof. induction n; cbn [lacking]; [simpl|rewrite S_INR; pose proof (lacking_at_range P (S n))]; lra. Qed.

Section Progress.
Variables P Q : nat -> state -> Prop.
Hypothesis kept : forall eta s, P eta s -> Q eta s.
Lemma lacking_at_falls eta : lacking_at Q eta <= lacking_at P eta /\
  forall s, In s (level eta) -> ~ P eta s -> Q eta s -> lacking_at Q eta + 1 <= lacking_at P eta.
Proof.
  assert (Each : forall s, 0 <= indicator (~ P eta s) - indicator (~ Q eta s)).
  { intros s; pose proof (kept eta s); indicators; try lra; tauto. }
  pose proof (fun s => sum_over_In _ (level eta) s Each) as Sum. setoid_rewrite sum_over_minus in Sum.
  unfold lacking_at; split; [destruct (Sum start); lra|]. intros s Member%(Sum s) Before After.
  enough (indicator (~ P eta s) - indicator (~ Q eta s) = 1) by lra. indicators; try lra; tauto.
Qed.
Lemma lacking_falls_more m n : (m <= n)%nat -> lacking P m - lacking Q m <= lacking P n - lacking Q n.
Proof. induction 1 as [|n]; cbn [lacking]; [|destruct (lacking_at_falls (S n))]; lra. Qed.
Lemma lacking_falls n : lacking Q n <= lacking P n.
Proof. pose proof (lacking_falls_more 0 n ltac:(lia)); simpl in *; lra. Qed.
Lemma lacking_falls_by_1 eta s n : (0 < eta <= n)%nat -> reachable eta s -> ~ P eta s -> Q eta s ->
  lacking Q n + 1 <= lacking P n.
Proof.
  destruct eta as [|eta]; [lia|]. intros [_ Le] Reach%level_complete Before After.
  pose proof (lacking_falls_more _ _ Le); pose proof (lacking_falls eta).
  pose proof (proj2 (lacking_at_falls (S eta)) s Reach Before After). cbn [lacking] in *; lra.
Qed.
End Progress.

Lemma lacking_at_some P eta s : reachable (S eta) s -> ~ P (S eta) s -> 1 <= lacking_at P (S eta).
Proof.
  intros Reach%level_complete Lacks. pose proof (lacking_at_range (fun _ _ => True) (S eta)).
  pose proof (proj2 (lacking_at_falls P (fun _ _ => True) (fun _ _ _ => I) _) s Reach Lacks I); lra.
Qed.
Lemma lacking_grows P m n : (m <= n)%nat -> lacking P m <= lacking P n.
Proof. induction 1 as [|n]; cbn [lacking]; [|pose proof (lacking_at_range P (S n))]; lra. Qed.
End Counting.
