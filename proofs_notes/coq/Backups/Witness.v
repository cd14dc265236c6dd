(* The slippery door again. Its state 3 is the end of an episode. Decoder 0 tells no states apart, and decoder 1 all. *)
From Lsvee Require Import Betting.Witness Betting.StageNumbers Algorithm.Backups Martingales.Episodes.
Open Scope R_scope.
Local Existing Instances two_levels slippery_door.

Definition two_decoders (pool : bool) := Build_decoding 2 3
  (fun x => if (x =? 3)%N then None else Some (fun d => match d with O => 1%positive | _ => N.succ_pos x end)) pool.
Lemma places eta s x : occurs eta s x -> x = N.of_nat s /\ (eta = 1 /\ (s = 0 \/ s = 1) \/ eta = 0 /\ (s = 2 \/ s = 3))%nat.
Proof. intros (sum & Place%where_play_is & <-%possible_ret). destruct eta as [|[|eta]]; tauto. Qed.
Ltac chance := eexists; split; [simpl; eauto|lra].
Lemma first_places s : (s = 0 \/ s = 1)%nat -> reachable 2 s 0.
Proof. intros [-> | ->]; apply (@at_start two_levels slippery_door); chance. Qed.

Theorem race_and_backups_hypotheses_can_be_met_proved : race_and_backups_hypotheses_can_be_met.
Proof.
  destruct betting_rate_proved as (T & High & _). exists two_levels, slippery_door, T.
  split; [easy|]. split; [apply door_bounded|]. split; [easy|]. split; [evaluate|]. split; [evaluate|].
  intros pool; exists (two_decoders pool). split; [easy|]. split; [easy|]. split; [split; [|split]|split].
  - exists 0. intros eta s x a [-> [[-> [-> | ->]]|[-> [-> | ->]]]]%places; try easy. intros _ _.
    split; [evaluate|]. intros r s' [= <- _]%possible_ret; apply Q2R_0.
  - exists (fun _ _ => [1; 2; 3]%N). intros eta d _; split; [easy|].
    intros own s x [-> [[_ [-> | ->]]|[_ [-> | ->]]]]%places _ _; destruct d; simpl; tauto.
  - exists (fun _ => 1%nat); split; [|intros _; split; [|easy]].
    + exists (fun eta z a => let s := match z with N0 => 3%nat | Npos p => pred (Pos.to_nat p) end in @backup slippery_door (Vstar eta) s 0%N a).
      intros eta; split; [simpl; lia|]. now intros s x a [-> [[_ [-> | ->]]|[_ [-> | ->]]]]%places _.
    + now intros eta s x eta' s' x' a [-> [[_ [-> | ->]]|[_ [-> | ->]]]]%places [-> [[_ [-> | ->]]|[_ [-> | ->]]]]%places.
  - intros (q & Table). destruct (Table 1%nat) as [_ Same].
    assert (Equal : @backup slippery_door (Vstar 1) 0%nat 0%N 0 = @backup slippery_door (Vstar 1) 1%nat 1%N 0).
    { rewrite !Same; try easy; try (simpl; lia); exists 0; (split; [apply first_places; auto|chance]). }
    rewrite (FunctionalExtensionality.functional_extensionality _ _ last_level) in Equal. revert Equal; evaluate.
  - exists 3%nat, 3%N; split; [|easy]. exists (0 + Q2R 0); split; [|chance].
    apply (@at_next two_levels slippery_door 1 0%nat 0 0%N 1%nat); [apply first_places; auto|chance|simpl; lia|chance].
Qed.
