(* The rational test [ln_at_most] is sound. *)
From Lsvee Require Export Algorithm.Numbers Model.Arithmetic.

Lemma IZR_div_below a b : (0 <= a)%Z -> (0 < b)%Z -> 0 <= IZR (a / b) <= IZR a / IZR b.
Proof.
  intros A B. split; [now apply IZR_le, Z.div_pos|]. pose proof (Z.mul_div_le a b B) as Below%IZR_le.
  rewrite mult_IZR in Below. apply IZR_lt in B. apply Rmult_le_reg_l with (IZR b); [easy|]. now replace (IZR b * (IZR a / IZR b)) with (IZR a) by (field; lra).
Qed.

Lemma exp_ge_taylor x n : 0 <= x -> sum_f_R0 (fun k => x ^ k / INR (fact k)) n <= exp x.
Proof.
  intros Pos. rewrite (sum_eq _ (fun k => / INR (fact k) * x ^ k)) by (intros; lra).
  apply sum_incr; [exact (proj2_sig (exist_exp x))|]. intros k.
  apply Rmult_le_pos; [left; apply Rinv_0_lt_compat, INR_fact_lt_0|now apply pow_le].
Qed.

Section FixedPoint.
Variable bits : Z.
Hypothesis Bits : (0 <= bits)%Z.
Let one := IZR (2 ^ bits).
Definition below (a : Z) (x : R) := 0 <= IZR a <= x * one.

Lemma one_pos : 0 < one.
Proof. apply IZR_lt, Z.pow_pos_nonneg; lia. Qed.
Lemma times_below a b x y : below a x -> below b y -> below (times bits a b) (x * y).
Proof.
  unfold below, times; intros A B. rewrite Z.shiftr_div_pow2 by easy. pose proof one_pos.
  destruct (IZR_div_below (a * b) (2 ^ bits)) as [? Down]; [apply le_IZR; rewrite mult_IZR; nra|now apply lt_IZR|].
  split; [easy|]. eapply Rle_trans; [exact Down|]. fold one; rewrite mult_IZR.
  replace (x * y * one) with (x * one * (y * one) / one) by (field; lra).
  apply Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat|apply Rmult_le_compat; lra].
Qed.
Lemma taylor_below z x n : below z x ->
  below (fst (taylor bits z n)) (x ^ n / INR (fact n)) /\
  below (snd (taylor bits z n)) (sum_f_R0 (fun k => x ^ k / INR (fact k)) n).
Proof.
  intros Z; pose proof one_pos. induction n as [|n [Term Sum]]; [unfold below; simpl; fold one; lra|].
  cbn [taylor sum_f_R0]; destruct (taylor bits z n) as [term sum]; cbn [fst snd] in *.
  enough (below (times bits term z / Z.of_nat (S n)) (x ^ S n / INR (fact (S n)))) by (unfold below in *; rewrite plus_IZR; lra).
  destruct (times_below _ _ _ _ Term Z) as [Pos Le]. pose proof (lt_0_INR (S n) ltac:(lia)); pose proof (INR_fact_lt_0 n).
  destruct (IZR_div_below (times bits term z) (Z.of_nat (S n))) as [? Down]; [now apply le_IZR|lia|].
  split; [easy|]. eapply Rle_trans; [exact Down|]. rewrite <- INR_IZR_INZ, fact_simpl, mult_INR; cbn [pow].
  eapply Rle_trans; [apply Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat|exact Le]|right; field; lra].
Qed.
Lemma squared_below n a x : below a (exp x) -> below (squared bits n a) (exp (2 ^ n * x)).
Proof.
  intros A; induction n as [|n IH]; cbn [squared pow]; [now rewrite Rmult_1_l|].
  replace (2 * 2 ^ n * x) with (2 ^ n * x + 2 ^ n * x) by ring. rewrite exp_plus; now apply times_below.
Qed.
Lemma exp_below_sound y : 0 <= Q2R y -> below (exp_below bits y) (exp (Q2R y)).
Proof.
  intros Pos; pose proof one_pos. unfold exp_below. set (z := (Qnum y * _ / _)%Z). set (x := Q2R y / 65536).
  replace (Q2R y) with (2 ^ 16 * x) by (unfold x; simpl; field). apply squared_below.
  assert (Z : below z x).
  { rewrite <- Q2R_0 in Pos; apply Rle_Qle in Pos; unfold Qle in Pos; cbn [Qnum Qden] in Pos.
    destruct (IZR_div_below (Qnum y * 2 ^ bits) (Zpos (Qden y) * 2 ^ 16)) as [? Down]; [apply Z.mul_nonneg_nonneg; lia|lia|].
    split; [easy|]. eapply Rle_trans; [exact Down|]. rewrite !mult_IZR; change (2 ^ 16)%Z with 65536%Z.
    right; unfold x, Q2R, one; field. now apply not_0_IZR. }
  destruct (taylor_below z x (Z.to_nat (bits / 10)) Z) as [_ [? Sum]]. split; [easy|].
  eapply Rle_trans; [exact Sum|]. apply Rmult_le_compat_r, exp_ge_taylor; unfold x; lra.
Qed.
End FixedPoint.

Lemma Q2R_inject z : Q2R (inject_Z z) = IZR z.
Proof. unfold Q2R; simpl; lra. Qed.
Lemma Q2R_of_nat n : Q2R (whole n) = INR n.
Proof. unfold whole; now rewrite Q2R_inject, INR_IZR_INZ. Qed.
Lemma Q2R_fraction a b : Q2R (a # b) = IZR a / IZR (Zpos b).
Proof. reflexivity. Qed.
(* Both sides take 1/0 to be 0. *)
Lemma Q2R_quotient a b : Q2R (a / b) = Q2R a / Q2R b.
Proof.
  destruct (Qeq_dec b 0) as [Zero|]; [|now apply Q2R_div].
  rewrite (Qeq_eqR (a / b) 0) by (rewrite Zero; apply Qmult_0_r).
  rewrite (Qeq_eqR _ _ Zero), Q2R_0; unfold Rdiv; rewrite Rinv_0; ring.
Qed.
Lemma Q_positive q : negb (Qle_bool q 0) = true -> 0 < Q2R q.
Proof. destruct (Qleb_spec q 0); rewrite Q2R_0 in *; easy. Qed.

Theorem ln_at_most_sound n x y : ln_at_most n x y = true -> ln (Q2R x) <= Q2R y.
Proof.
  unfold ln_at_most; set (bits := (_ + 96)%Z). assert (Bits : (0 <= bits)%Z) by (pose proof (Z.log2_nonneg (Zpos n)); lia).
  rewrite !Bool.andb_true_iff; intros [[Pos%Q_positive Sign%Qleb_R] Test%Qleb_R]. rewrite Q2R_0 in Sign.
  rewrite Q2R_mult, !Q2R_inject in Test. pose proof (one_pos bits Bits).
  destruct (exp_below_sound bits Bits (Qmin y 1000)) as [_ Below]; rewrite Q2R_min in *.
  { apply Rmin_glb; [easy|rewrite Q2R_fraction; lra]. }
  eapply Rle_trans; [|apply (Rmin_l _ (Q2R 1000))]. rewrite <- (ln_exp (Rmin _ _)). apply ln_mono; [easy|nra].
Qed.

Lemma unmet_nil all : unmet all = [] <-> Forall (fun check => snd check = true) all.
Proof.
  unfold unmet; induction all as [|[name [|]] all IH]; simpl; rewrite ?Forall_cons_iff; simpl; intuition easy.
Qed.
Lemma all_under name all :
  Forall (fun check => snd check = true) (under name all) -> Forall (fun check => snd check = true) all.
Proof. unfold under; now rewrite Forall_map. Qed.
