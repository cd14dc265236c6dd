(* The K^H paths, numbered in base K. *)
From Lsvee Require Export Lower.Needle.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section Paths.
Context {told : setting} (Actions : (0 < K)%nat).

Fixpoint digits (n i : nat) : path := match n with O => [] | S n => i mod K :: digits n (i / K) end.
Fixpoint number (q : path) : nat := match q with [] => O | a :: rest => a + number rest * K end.
Lemma digits_length n : forall i, length (digits n i) = n.
Proof. induction n; simpl; auto. Qed.
Lemma digits_full i : full_path (digits H i).
Proof. split; [apply digits_length|]. revert i; induction H; constructor; [apply Nat.mod_upper_bound; lia|easy]. Qed.
Lemma number_digits n : forall i, (i < K ^ n)%nat -> number (digits n i) = i.
Proof.
  induction n as [|n IH]; simpl; intros i Small; [lia|]. rewrite IH by (apply Nat.div_lt_upper_bound; lia).
  pose proof (Nat.div_mod i K); lia.
Qed.
Lemma path_numbered p : full_path p -> exists i, (i < K ^ H)%nat /\ p = digits H i.
Proof.
  intros [<- Valid]; induction Valid as [|a p Action _ (i & Small & Digits)]; [exists O; simpl; auto|].
  exists (a + i * K)%nat; cbn [length digits Nat.pow]; split; [nia|].
  rewrite Nat.mod_add, Nat.div_add, Nat.mod_small, Nat.div_small by lia. now f_equal.
Qed.

(* The arm that stands for a path. One with an action out of range gets an arm that is never the best. *)
Definition arm (q : path) : nat := if same_path q (digits H (number q)) then number q else K ^ H.
Lemma arm_digits q i : (i < K ^ H)%nat -> arm q = i <-> q = digits H i.
Proof.
  intros Small; unfold arm; split; [destruct same_path; [congruence|lia]|].
  intros ->; rewrite number_digits by easy. now destruct same_path.
Qed.
Lemma regressor_is_arm gap q i : (i < K ^ H)%nat -> length q = H -> history_regressor gap (digits H i) q = bandit gap i (arm q).
Proof.
  intros Small%(arm_digits q) Full; unfold bandit.
  destruct (regressor_full gap (digits H i) q) as [[? ->]|[? ->]], (Nat.eqb_spec (arm q) i); rewrite ?digits_length; tauto || lra.
Qed.
End Paths.

Section AllMaps.
Context (levels arms : nat) (Actions : (0 < arms)%nat).
Local Instance maps : setting := all_maps levels arms.

Lemma policy_digit f h : policy f (N.of_nat h) = (f / arms ^ h) mod arms.
Proof.
  pose proof (Nat.mod_upper_bound (f / arms ^ h) arms ltac:(lia)) as Digit.
  apply (best_ge arms (fun a => Q2R (class f (N.of_nat h) a))) in Digit.
  rewrite <- (greedy_best arms (class f) (N.of_nat h)) in Digit by auto. change (greedy _ _ _) with (policy f (N.of_nat h)) in Digit.
  cbn [class maps all_maps] in Digit; rewrite Nnat.Nat2N.id, Nat.eqb_refl, Q2R_1 in Digit.
  destruct (Nat.eqb_spec (policy f (N.of_nat h)) ((f / arms ^ h) mod arms)); [easy|]. rewrite Q2R_0 in Digit; lra.
Qed.
Lemma route_digits f eta : forall q past, route (reactive f) eta q past = q ++ digits eta (f / arms ^ length q).
Proof.
  induction eta as [|eta IH]; intros q past; cbn [route digits]; [now rewrite app_nil_r|].
  rewrite IH, length_step, <- app_assoc; unfold reactive; rewrite policy_digit. change K with arms.
  rewrite Nat.div_div, Nat.mul_comm by (try apply Nat.pow_nonzero; lia). easy.
Qed.

(* Policy number f takes path number f. *)
Lemma value_is_arm {hidden : world} gap i f : (0 < levels)%nat -> (i < N)%nat -> (f < N)%nat ->
  needle gap (digits H i) hidden -> value f H start = bandit gap i f.
Proof.
  intros Levels Best Small Needle. pose proof (needle_worth gap _ Needle (reactive f) (levels - 1) [] [] ltac:(simpl; lia)) as Worth.
  replace (S (levels - 1)) with H in Worth by (simpl; lia). rewrite <- value_is_worth, route_digits, Nat.div_1_r in Worth.
  etransitivity; [exact Worth|]. rewrite regressor_is_arm by (auto; apply digits_length). f_equal. now apply arm_digits.
Qed.
End AllMaps.
