(* A run ends. Each stage closes the gap or loses a survivor, and survivors can be lost at most P times. *)
From Lsvee Require Export Betting.Stage Betting.StageNumbers Betting.Soundness.
Open Scope R_scope.

Section Loop.
Context {told : setting} {hidden : world} (zeta : Q) (T : Q -> Z).

(* From c, the course makes only the checker's own moves, and takes at most k episodes. *)
Inductive lawful : nat -> checker -> course -> Prop :=
| finishes k c : lawful k c (Finished c)
| restarts k d c rest : lawful k (restart d c) rest -> lawful k c rest
| plays k c p go_on : (forall seen, lawful k (check zeta T c p seen) (go_on seen)) -> lawful (length (detours p) + k) c (Play p go_on)
| spares k more c rest : lawful k c rest -> (k <= more)%nat -> lawful more c rest.

Lemma half_lawful planned stop next k : (forall n, length (detours (planned n)) = n) -> (forall c, lawful k c (next c)) ->
  forall sizes c, lawful (list_sum sizes + k) c (half zeta T planned stop sizes c next).
Proof.
  intros Size Next; induction sizes as [|n sizes IH]; intros c; [apply Next|]; cbn [half].
  eapply spares; [apply (plays (list_sum sizes + k))|rewrite Size; simpl; lia].
  intros seen; destruct (stop _); [eapply spares; [apply Next|lia]|apply IH].
Qed.
Lemma stages_lawful eps delta P sizes count : forall c, lawful (count * (2 * list_sum sizes)) c (stages zeta eps delta T P sizes count c).
Proof.
  induction count as [|count IH]; intros c; cbn [stages]; [constructor|]. destruct closed; [constructor|].
  apply spares with (list_sum sizes + (list_sum sizes + count * (2 * list_sum sizes)))%nat; [|lia].
  eapply restarts, half_lawful; [intros; apply repeat_length|]. intros middle.
  destruct closed; [eapply spares; [apply IH|lia]|]. apply half_lawful; [intros; apply repeat_length|easy].
Qed.

Lemma proper_follow rest : forall used, proper (follow rest used).
Proof. induction rest; intros; cbn [follow]; auto. Qed.
Lemma E_follow u rest : forall used, E (follow rest used) (fun outcome => u (fst outcome)) = expect u rest.
Proof. induction rest; intros; cbn [follow expect]; [now rewrite E_ret|]. rewrite E_bind; now apply E_ext. Qed.
Lemma lawful_episodes k c rest : lawful k c rest -> forall used last all, possible (follow rest used) (last, all) -> (all <= used + k)%nat.
Proof.
  induction 1 as [| |k c p go_on _ IH|k more c rest _ IH]; intros used last all; cbn [follow]; [intros [= _ <-]%possible_ret; lia|eauto| |intros ?%IH; lia].
  intros (seen & _ & ?%IH)%possible_bind; [lia|auto].
Qed.
Lemma lawful_risk holds capital k c rest : guards answer (update zeta T) funded holds capital -> lawful k c rest -> funded c ->
  expect (fun c => indicator (~ holds c)) rest <= risk (holds c) (capital c).
Proof.
  intros Guards. pose proof (fun c m => risk_falls _ _ proper_answer _ _ _ c m Guards) as Falls.
  induction 1 as [|k d c rest _ IH|k c p go_on _ IH|k more c rest _ IH]; intros Funded; [now apply risk_covers, Guards| | |exact (IH Funded)].
  - eapply Rle_trans; [|now apply (Falls c (Restart d))]. cbn [answer]; rewrite E_ret. now apply IH, (stays_valid _ _ _ _ _ Guards c (Restart d) []).
  - eapply Rle_trans; [|now apply (Falls c (Round p))]. apply E_mono; [apply proper_play|intros; now apply IH].
Qed.

Context (eps : Q) (ending : checker -> course)
  (choose : list (plan * list (option (nat * nat) * list transition)) -> distribution (option plan)) (budget : nat).
Hypothesis Proper : forall past, proper (choose past).
Let runs := loop zeta eps T ending choose budget.

Lemma proper_loop n : forall past c used, proper (runs n past c used).
Proof.
  unfold runs; induction n; intros; cbn [loop]; [|destruct orb]; auto using proper_follow.
  apply proper_bind; auto; intros [p|]; auto using proper_follow.
Qed.
Lemma loop_episodes k largest : (forall c, lawful k c (ending c)) ->
  (forall past p, possible (choose past) (Some p) -> (length (detours p) <= largest)%nat) ->
  forall n past c used last all, (used <= budget + largest)%nat -> possible (runs n past c used) (last, all) -> (all <= budget + largest + k)%nat.
Proof.
  intros Lawful Short; unfold runs. assert (Ends := fun c => lawful_episodes _ _ _ (Lawful c)).
  induction n as [|n IH]; intros past c used last all Within; cbn [loop]; [intros ?%Ends; lia|].
  destruct closed, (Nat.leb_spec budget used); cbn [orb]; try (intros ?%Ends; lia).
  intros ([p|] & Chosen & Rest)%possible_bind; [|apply Ends in Rest; lia|easy].
  apply Short in Chosen. apply possible_bind in Rest as (seen & _ & ?%IH); auto; lia.
Qed.
(* What bounds a mean wherever the ending begins, and does not grow in a round, bounds it for the loop. *)
Lemma loop_mean (valid : checker -> Prop) u bound : (forall c p seen, valid c -> valid (check zeta T c p seen)) ->
  (forall c p, valid c -> E (play (played p) (detours p)) (fun seen => bound (check zeta T c p seen)) <= bound c) ->
  (forall c, valid c -> expect u (ending c) <= bound c) ->
  forall n past c used, valid c -> E (runs n past c used) (fun outcome => u (fst outcome)) <= bound c.
Proof.
  intros Stays Fair Ends; unfold runs. induction n as [|n IH]; intros past c used Valid; cbn [loop]; [|destruct orb]; rewrite ?E_follow; auto.
  rewrite E_bind; apply E_le; auto; intros [p|] _; rewrite ?E_follow; auto.
  rewrite E_bind; eapply Rle_trans; [|now apply (Fair c p)]. apply E_mono; auto.
Qed.
End Loop.

Section Closing.
Context {told : setting} {hidden : world} (zeta eps delta : Q) (T : Q -> Z) (F : list (list (nat * nat))) (P : nat) (sizes : list nat).
Hypotheses (Bounded : bounded) (Sign : 0 <= Q2R zeta) (Delta : 0 < Q2R delta <= 1) (Counted : counted F P)
  (Numbers : stage_numbers zeta eps delta T P (Z.of_nat (list_sum sizes))).
Let A := accuracy zeta eps.
Let d := Q2R (stage_share delta P).

Lemma all_shares : 0 < d <= 1 / 20 /\ INR P * d = Q2R delta / 20.
Proof.
  assert (1 <= INR P) by apply (le_INR 1), Counted.
  assert (INR P * d = Q2R delta / 20) by (unfold d; rewrite stage_share_real; field; lra). repeat split; nra.
Qed.
Lemma stage_fits : let room := INR (list_sum sizes) * real (stage_bet zeta eps) ^ 2 in
  (0 < list_sum sizes)%nat /\ (INR P + 1) * exp (- (2 * room)) <= d /\ forall alpha,
  In alpha [pair_share (stage_share delta P); upper_share (stage_share delta P); lower_share (stage_share delta P) 1] -> nats (T alpha) <= room.
Proof.
  intros room. destruct Numbers as [Thresholds Log], all_shares as [Share _]; fold d in Log. pose proof (pos_INR P).
  assert (Room : IZR (Z.of_nat (list_sum sizes) * stage_bet zeta eps ^ 2) = IZR ONE ^ 2 * room)
    by (rewrite Z.pow_2_r, !mult_IZR, <- INR_IZR_INZ; unfold room, real, ONE; field).
  assert (Strays : (INR P + 1) * exp (- (2 * room)) <= d) by (apply ln_budget; rewrite ?Room in Log; unfold ONE in *; lra).
  split; [|split; [easy|]].
  - unfold room in Strays; destruct (list_sum sizes); [|lia]. cbn [INR] in Strays; rewrite Rmult_0_l, Rmult_0_r, Ropp_0, exp_0 in Strays; lra.
  - rewrite Forall_forall in Thresholds; intros alpha Below%Thresholds%IZR_le. rewrite Room in Below; unfold nats, ONE in *; lra.
Qed.

Definition ready (count : nat) c :=
  thinned (live c) F /\ Q2R (upper c) <= 1 /\ 0 <= Q2R (lower c) /\ INR count * d <= Q2R (reserve c).
Theorem stages_close c : ready P c ->
  expect (fun c => indicator (closed A c = false)) (stages zeta eps delta T P sizes P c) <= Q2R delta / 20.
Proof.
  destruct (counted_measures F P (proj1 Bounded) Counted) as (Length & Few & size & Range & Some & Falls), all_shares as [Share <-].
  enough (From : forall count c, closed A c = true \/ ready count c /\ size (live c) <= INR count /\ (count = O -> trimmed (live c)) ->
    expect (fun c => indicator (closed A c = false)) (stages zeta eps delta T P sizes count c) <= INR count * d).
  { intros Ready; apply From; right. split; [easy|split; [apply Range|destruct Counted; lia]]. }
  clear c; induction count as [|count IH]; intros c; cbn [stages]; fold A.
  - intros [Closed|([Thin _] & Size & Trimmed)]; cbn [expect INR] in *; indicators; try lra; [congruence|].
    destruct (still_open A c) as [Alive _]; [easy|]. destruct (first_factors (live c)) as [|i others] eqn:Firsts; [easy|].
    enough (1 <= size (live c)) by lra. apply (Some (along i (live c)) _ Thin), along_member; [auto|rewrite Firsts; now left].
  - rewrite S_INR; pose proof (pos_INR count). destruct (closed A c) eqn:Open; [intros _; cbn [expect]; indicators; [congruence|nra]|].
    intros [?|((Thin & Upper & Lower & Funds) & Size & _)]; [easy|]. rewrite S_INR in Funds. apply still_open in Open as [_ Gap].
    destruct (stage_margins zeta eps (proj1 Bounded) Sign) as (Modest & Fee & Accuracy & _); [fold A; lra|].
    destruct stage_fits as (Episodes & Strays & Thresholds). rewrite Rmult_plus_distr_r, Rmult_1_l.
    assert (Paid : 0 < d <= Q2R (reserve c)) by nra. apply stage_progress with (Bad := fun c => closed A c = false); auto.
    + eapply Rle_trans; [|exact Strays]. right; do 2 f_equal; ring.
    + nra.
    + rewrite <- Length; now apply thinned_length.
    + eapply Nat.le_trans; [|exact Few]. now apply thinned_first.
    + intros after Later [Closed|[Trimmed Loses]]; apply IH; [now left|right]. rewrite (restart_paid _ _ Paid) in Later.
      destruct Later as (Thinner & _ & Reserve & ? & ?); cbn [fresh live reserve upper lower] in *. specialize (Falls _ _ Thinner Thin Loses).
      split; [|split; [lra|easy]]. split; [eapply thinned_trans; eauto|]. rewrite Reserve; autorewrite with q2r; fold d; lra.
Qed.
End Closing.

Theorem betting_ends_proved : betting_ends.
Proof.
  intros told hidden zeta eps delta T F P sizes choose largest budget n first Bounded High Sign Delta Counted Numbers Strategy A runs.
  assert (Proper : forall past, proper (choose past)) by apply Strategy. assert (Runs : proper runs) by now apply proper_loop.
  pose proof (stages_lawful zeta T eps delta P sizes P) as Lawful.
  assert (Closes : whp runs (Q2R delta / 20) (fun '(c, _) => verdict_of A c <> Undecided)).
  { eapply Rle_trans; [|apply (loop_mean zeta T eps (stages zeta eps delta T P sizes P) choose budget Proper (ready delta F P P)
      (fun c => indicator (closed A c = false)) (fun _ => Q2R delta / 20))].
    - apply E_mono; [exact Runs|]; intros [c used] _; unfold closed; cbn [fst]. destruct (verdict_of A c); indicators; try lra; exfalso; intuition congruence.
    - intros c p seen (? & ? & ? & ?). destruct (later_check zeta T c p seen) as (? & _ & _ & ? & ?). split; [eapply thinned_trans; eauto|]. repeat split; easy || lra.
    - intros; rewrite E_const by auto; lra.
    - intros c; now apply stages_close.
    - split; [apply thinned_refl|]. rewrite (proj2 (all_shares delta F P Delta Counted)); cbn [begin fresh upper lower reserve].
      autorewrite with q2r; rewrite !Q2R_fraction; lra. }
  split; [intros c used; eapply loop_episodes; eauto; [apply Strategy|lia]|split; [easy|]]. intros f Member Near.
  destruct (truth_guarded zeta T F f Bounded High Member Near) as (capital & Guards & Start).
  destruct (Start ((19 # 20) * delta)%Q ((9 # 10) * delta)%Q first) as [Holds First]. rewrite Q2R_mult, Q2R_fraction in First.
  assert (Truth : whp runs (19 / 20 * Q2R delta) (fun outcome => truthful f (fst outcome))).
  { eapply Rle_trans; [apply (loop_mean zeta T eps _ choose budget Proper funded (fun c => indicator (~ truthful f c)) (fun c => risk (truthful f c) (capital c)))|].
    - easy.
    - intros c p; apply (risk_falls _ _ proper_answer _ _ _ c (Round p) Guards).
    - intros c; eapply lawful_risk; eauto.
    - apply begin_funded; rewrite !Q2R_mult, !Q2R_fraction; lra.
    - eapply Rle_trans; [now apply risk_le_capital|lra]. }
  eapply whp_mono; [easy|exact (whp_and _ _ _ _ _ Runs Closes Truth)|lra|]. intros [c used] _ (Decided & Alive & Above & Below).
  destruct (verdict_true Bounded A f c Alive Above Below). destruct (verdict_of A c); tauto.
Qed.
