(* Theorem 1, in the terms of the lower bounds: LSVEE is an agent. *)
From Lsvee Require Import Lower.Agents Paper.Rate.

Lemma indicator_iff P Q : P <-> Q -> indicator P = indicator Q.
Proof. intros; indicators; tauto. Qed.

Theorem theorem1_for_agents_proved : theorem1_for_agents.
Proof.
  intros told eps delta F Sizes Eps Delta. destruct (theorem1_rate_proved told eps delta Sizes Eps Delta) as (s & _ & Pac).
  exists (agent_of (proj1 (proj2 Sizes)) (do (f, _) <- lsvee s F; Return f)); intros hidden assumed Alive.
  apply chance_of_program. eapply Rle_trans; [right|exact (Pac hidden assumed F Alive)].
  unfold Pr; rewrite E_and_then. apply E_ext; intros [[[f G]|] episodes]; cbn [fst snd run]; rewrite ?E_ret; cbn [fst snd];
    apply indicator_iff, not_iff_compat; split; intros (result & [= <-] & ?) || intros (result & [=] & _).
  - now exists (f, G).
  - now exists f.
Qed.
