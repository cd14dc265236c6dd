(* A slippery door. Play starts in state 0 or 1, and the action of that number leads, three times in four, to
   the prize in state 2. All else ends in state 3. Factor 0 predicts nothing, and factor 1 is 1/100 off Q*. *)
From Lsvee Require Import Martingales.World Betting.Survivors Betting.StageNumbers.
Open Scope R_scope.

Definition coin {A} (p : R) (a b : A) : distribution A := [(p, a); (1 - p, b)].
Lemma proper_coin {A} p (a b : A) : 0 <= p <= 1 -> proper (coin p a b).
Proof. split; [intros w c [[= <- _]|[[= <- _]|[]]]|simpl]; lra. Qed.
Lemma possible_coin {A} p (a b c : A) : possible (coin p a b) c -> a = c \/ b = c.
Proof. intros (w & [[= _ <-]|[[= _ <-]|[]]] & _); auto. Qed.

Definition door (s a : nat) : distribution (Q * nat) :=
  match s, a with
  | 0, 0 | 1, 1 => coin (3 / 4) (0%Q, 2) (0%Q, 3)
  | 2, _ => ret (1%Q, 3)
  | _, _ => ret (0%Q, 3)
  end%nat.
Definition guess (i : nat) (x : observation) (a : nat) : Q :=
  match i, N.to_nat x, a with 1, 0, 0 | 1, 1, 1 => 74 # 100 | 1, 2, _ => 1%Q | _, _, _ => 0%Q end%nat.

Local Instance two_levels : setting := Build_setting 2 2 2 4 guess.
Local Instance slippery_door : world.
Proof.
  refine (Build_world nat (coin (1 / 2) 0 1)%nat (fun s => ret (N.of_nat s)) (fun s _ a => door s a) _ _ _); auto.
  - apply proper_coin; lra.
  - intros [|[|[|s]]] _ [|[|a]]; cbn [door]; auto; apply proper_coin; lra.
Defined.

Lemma door_outcomes s a r s' : possible (door s a) (r, s') ->
  (s = 2%nat /\ Q2R r = 1 \/ s <> 2%nat /\ Q2R r = 0) /\ (s' = 2 \/ s' = 3)%nat.
Proof.
  destruct s as [|[|[|s]]], a as [|[|a]]; cbn [door];
    first [intros [= <- <-]%possible_ret|intros [[= <- <-]|[= <- <-]]%possible_coin]; (split; [|auto]); unfold Q2R; simpl;
    solve [left; split; [easy|lra]|right; split; [easy|lra]].
Qed.
Lemma where_play_is eta s sum : reachable eta s sum ->
  match eta with 2%nat => (s = 0 \/ s = 1)%nat /\ sum = 0 | 1%nat => (s = 2 \/ s = 3)%nat /\ sum = 0 | O => sum <= 1 | _ => False end.
Proof.
  induction 1 as [s [<-|<-]%possible_coin|eta s sum x a r s' _ IH _ _ [Reward Next]%door_outcomes]; [simpl; auto..|].
  destruct eta as [|[|eta]]; [|split|]; try easy; destruct IH as [[-> | ->] ->], Reward as [[? ->]|[? ->]]; try easy; lra.
Qed.
Lemma door_bounded : bounded.
Proof. repeat split; [simpl; lia..|now intros s sum ?%where_play_is|]. intros eta s sum x a r s' _ _ _ [? _]%door_outcomes; lra. Qed.

Ltac evaluate := cbv -[Rplus Rminus Rmult Rdiv Rinv Ropp Rle IZR Rmax Rabs]; unfold Rmax; repeat destruct Rle_dec; lra.
Lemma last_level s : Vstar 1 s = if (s =? 2)%nat then 1 else 0.
Proof. destruct s as [|[|[|s]]]; evaluate. Qed.

Theorem betting_hypotheses_can_be_met_proved : betting_hypotheses_can_be_met.
Proof.
  destruct betting_rate_proved as (T & High & Stages). exists two_levels, slippery_door, T, (fun h => if (h <? 2)%nat then 1 else 0)%nat.
  split; [easy|]. split; [|split; [easy|split; [|split; [|split; [|split]]]]].
  - apply door_bounded.
  - apply betting_classes_proved; [easy|]. intros [|[|[|h]]]; simpl; lia.
  - split; [lra|]. intros eta s sum x a Place%where_play_is <-%possible_ret Valid. apply Rabs_between.
    destruct a as [|[|a]]; [| |simpl in Valid; lia]; destruct eta as [|[|eta]]; try easy; destruct Place as [[-> | ->] _]; evaluate.
  - unfold optimum; change H with 2%nat. change (Vstar 2) with (fun s => E (emit s) (fun x => best K (backup (Vstar 1) s x))).
    rewrite (FunctionalExtensionality.functional_extensionality _ _ last_level). evaluate.
  - evaluate.
  - assert (Accuracy : accuracy (1 # 100) (1 # 4) = (1 # 4)%Q) by reflexivity. split; [split; [lia|now right]|split; [easy|]].
    destruct (Stages two_levels (1 # 100)%Q (1 # 4)%Q (1 # 10)%Q 6%nat) as (n & ? & _); [simpl; lia|rewrite ?Accuracy, Q2R_fraction; lra..|now exists n].
Qed.
