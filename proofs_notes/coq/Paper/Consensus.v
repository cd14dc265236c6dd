(* Theorem 4. The printed n_test is four times what Hoeffding's inequality needs. *)
From Lsvee Require Export Paper.TdElim.

Lemma paper_testing_suffices {told : setting} phi delta n : 0 < phi -> paper_testing phi delta n ->
  ln (2 * INR N / delta) <= 2 * size n * (phi * phi).
Proof.
  intros Phi Large%size_formula; auto.
  pose proof (size_pos n); assert (0 < size n * (phi * phi)) by (apply Rmult_lt_0_compat; nra). lra.
Qed.

Theorem theorem4_proved : theorem4.
Proof.
  intros told hidden assumed phi delta limit n test p F Phi Delta Testing Decides Valid Size. rewrite (valid_left p Valid).
  eapply safe_guarantees, safe_mono;
    [apply (consensus_safe p F (Program.H - length p - 1) n test limit phi delta); auto using paper_testing_suffices; lra|].
  intros [agreed V] t b (? & ? & ? & _ & ->). split; [easy|lra].
Qed.
