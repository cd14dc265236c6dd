(* DFS-LEARN under any schedule: the induction of Appendix G, given what one TD-ELIM guarantees.

   A trained state has a spread that CONSENSUS always accepts. So every recursive call settles a state,
   and calls, episodes and failure probability are all paid for by the fall in unsettled states. *)
From Lsvee Require Export Model.Counting Model.Estimation Model.Erasure.
Local Notation "'H'" := Program.H. (* and never a hypothesis *)

Section Search.
Context {told : setting} {hidden : world} {assumed : assumptions}.

(* With eta actions left, the spread is at most [trained eta] after TD-ELIM, and [accessed eta] after either
   subroutine. [limit eta] is the threshold of CONSENSUS. [Known] is what else TD-ELIM achieves at a state. *)
Record analysis := {
  phi : R; td_radius : R; test_delta : R; train_delta : R;
  trained : nat -> R; limit : nat -> R; accessed : nat -> R;
  Known : survivors -> nat -> state -> Prop }.
Variables (plan : search) (A : analysis).

Definition ready (F : survivors) eta s (V : estimates) :=
  accurate V F eta s (phi A) /\ spread_at_most F eta s (accessed A eta).
Definition settled (F : survivors) eta s := spread_at_most F eta s (trained A eta).
Definition after_training (F G : survivors) eta s (V : estimates) :=
  narrows G F /\ accurate V G eta s (td_radius A) /\ settled G eta s /\ Known A G eta s.

Record adequate : Prop := {
  radii : 0 <= td_radius A <= phi A;
  shares : 0 < test_delta A /\ 0 <= train_delta A;
  test_size : ln (2 * INR N / test_delta A) <= 2 * size (n_test plan) * (phi A * phi A);
  past_the_end : 0 <= accessed A 0;
  thresholds : forall eta, (0 < eta < H)%nat -> decides (eps_test plan eta) (limit A eta) /\
    trained A eta <= limit A eta - 2 * phi A /\ limit A eta + 2 * phi A <= accessed A eta;
  known_stays : forall F G eta s, incl G F -> Known A F eta s -> Known A G eta s;
  td_elim_safe : forall eta p F children t b, (eta < H)%nat -> reachable (S eta) (state_at p) -> alive F ->
    train_delta A <= b -> (forall a, (a < K)%nat -> ready F eta (next (state_at p) a) (children a)) ->
    safe (td_elim p F children (n_train plan) (margin plan)) t b (fun '(G, V) t' b' =>
      after_training F G (S eta) (state_at p) V /\ t' = t + size (n_train plan) /\ b' = b - train_delta A) }.
Hypothesis fits : adequate.

Definition unsettled F eta := lacking (settled F) eta.
Definition call_delta := INR K * test_delta A + train_delta A.

Lemma call_delta_pos : 0 < call_delta.
Proof. unfold call_delta; destruct (shares fits); pose proof K_ge_1; nra. Qed.
Lemma per_call_pos : 0 < per_call plan.
Proof. unfold per_call; pose proof K_ge_1; pose proof (size_pos (n_test plan)); pose proof (size_pos (n_train plan)); nra. Qed.
Lemma settled_stays F G : incl G F -> forall eta s, settled F eta s -> settled G eta s.
Proof. unfold settled; eauto using spread_weaken, Rle_refl. Qed.
Lemma unsettled_range F eta : 0 <= unsettled F eta <= INR eta * INR M.
Proof. apply lacking_range. Qed.
Lemma ready_stays F G eta s V : incl G F -> ready F eta s V -> ready G eta s V.
Proof. intros Sub [? ?]; split; eauto using spread_weaken, accurate_weaken, Rle_refl. Qed.

(* What holds of each call in the log. *)
Definition sound (c : subcall) :=
  match c with
  | consensus_accepted p F => spread_at_most F (H - length p) (state_at p) (accessed A (H - length p))
  | td_elim_ran p F children G V => exists eta, (H - length p)%nat = S eta /\ alive F /\
      (forall a, (a < K)%nat -> ready F eta (next (state_at p) a) (children a)) /\ after_training F G (S eta) (state_at p) V
  end.
Definition settled_at F (q : path) := settled F (H - length q) (state_at q).
(* The log is sound. Its trainings are of different states, each New, and each settled for the survivors G. *)
Definition orderly (New : path -> Prop) G log := Forall sound log /\ NoDup (map place (trainings log)) /\
  forall q, In q (trainings log) -> New q /\ settled_at G q /\ Known A G (H - length q) (state_at q).
Definition due F eta (q : path) := (H <= length q + eta)%nat /\ ~ settled_at F q.

Lemma trainings_app log more : trainings (log ++ more) = trainings log ++ trainings more.
Proof. apply flat_map_app. Qed.
Lemma orderly_untrained New G log : Forall sound log -> trainings log = [] -> orderly New G log.
Proof. unfold orderly; intros Sound ->; split; [easy|split; [constructor|easy]]. Qed.
Lemma orderly_weaken (New New' : path -> Prop) G log : orderly New G log -> (forall q, New q -> New' q) -> orderly New' G log.
Proof. intros (? & ? & Each) Weaker; do 2 (split; [easy|]). intros q [? ?]%Each; auto. Qed.
Lemma orderly_app (New New' : path -> Prop) G G' log more : orderly New G log -> orderly New' G' more -> incl G' G ->
  (forall q q', New q -> settled_at G q -> New' q' -> place q <> place q') ->
  orderly (fun q => New q \/ New' q) G' (log ++ more).
Proof.
  intros (Sound & Once & Each) (Sound' & Once' & Each') Sub Apart. split; [now apply Forall_app|]. rewrite trainings_app; split.
  - induction (trainings log) as [|q rest IH]; [easy|]. cbn [map app] in *. apply NoDup_cons_iff in Once as [Absent Once].
    constructor; [|apply IH; auto with datatypes]. rewrite map_app, in_app_iff. intros [|(q' & Same & I)%in_map_iff]; [easy|].
    destruct (Each q (or_introl eq_refl)) as (? & ? & _), (Each' q' I). now apply (Apart q q').
  - intros q [(? & ? & ?)%Each|(? & ?)%Each']%in_app_iff; [|auto]. split; [auto|split].
    + now apply (settled_stays G).
    + now apply (known_stays fits G).
Qed.

(* T is the number of calls made, and so of TD-ELIM. *)
Definition descends eta := forall p F calls t b, (length p + S eta = H)%nat -> reachable (S eta) (state_at p) -> alive F ->
  unsettled F eta + 1 <= INR calls -> call_delta * (unsettled F eta + 1) <= b ->
  safe (logged_descend plan (S eta) p F calls) t b (fun '(G, V, remaining, log) t' b' => let T := INR calls - INR remaining in
    after_training F G (S eta) (state_at p) V /\
    (orderly (fun q => due F eta q \/ q = p) G log /\ calls = (remaining + length (trainings log))%nat /\ In p (trainings log)) /\
    T + unsettled G eta <= unsettled F eta + 1 /\ t' <= t + T * per_call plan /\ b - T * call_delta <= b').
Definition visits eta := forall p F calls t b, (length p + eta = H)%nat -> reachable eta (state_at p) -> alive F ->
  unsettled F eta <= INR calls -> test_delta A + call_delta * unsettled F eta <= b ->
  safe (logged_visit plan eta (logged_descend plan eta) p F calls) t b (fun '(G, V, remaining, log) t' b' =>
    let T := INR calls - INR remaining in
    narrows G F /\ ready G eta (state_at p) V /\
    (orderly (due F eta) G log /\ calls = (remaining + length (trainings log))%nat) /\
    T + unsettled G eta <= unsettled F eta /\
    t' <= t + size (n_test plan) + T * per_call plan /\ b - test_delta A - T * call_delta <= b').

Lemma visits_the_end : visits 0.
Proof.
  intros p F calls t b _ _ Alive _ _; apply safe_return; cbv zeta.
  pose proof (size_pos (n_test plan)); destruct (shares fits), (radii fits); pose proof (past_the_end fits).
  split; [now apply narrows_refl|split; [|split; [|lra]]].
  - split; intro; intros; simpl; rewrite ?Q2R_0; lra.
  - split; [now apply orderly_untrained|simpl; lia].
Qed.
Lemma visits_if_descends eta : (S eta < H)%nat -> descends eta -> visits (S eta).
Proof.
  intros Deep IH p F calls t b Depth Reach Alive Calls Budget. assert (Left : (H - length p)%nat = S eta) by lia.
  destruct (thresholds fits (S eta) ltac:(lia)) as (Decides & Passes & Sound), (shares fits), (radii fits).
  pose proof call_delta_pos; pose proof (unsettled_range F (S eta)).
  eapply safe_then.
  { apply (consensus_safe p F eta _ _ (limit A (S eta)) (phi A) (test_delta A)); auto using alive_size; [lra|nra|apply fits]. }
  intros [[|] V] t' b' (Accurate & Complete & Agreed & -> & ->).
  - apply safe_return; cbv zeta. split; [now apply narrows_refl|split; [|split; [|lra]]]; [split; eauto using spread_weaken|].
    split; [apply orderly_untrained; [|easy]|simpl; lia]. constructor; [|easy]. cbn [sound]; rewrite Left; eauto using spread_weaken.
  - assert (Unsettled : ~ settled F (S eta) (state_at p)).
    { intros Settled; enough (false = true) by easy. eauto using spread_weaken. }
    pose proof (lacking_at_some _ _ _ Reach Unsettled). unfold unsettled in *; cbn [lacking] in *.
    eapply safe_mono; [apply IH; auto; unfold unsettled; nra|].
    intros [[[G W] remaining] log] t' b' ((Narrows & Close & Settled & _) & (Log & Count & _) & Fall & Used & Spent); cbv zeta. unfold unsettled in *.
    pose proof (proj2 (lacking_at_falls _ _ (settled_stays F G (proj1 Narrows)) (S eta)) _ (level_complete _ _ Reach) Unsettled Settled).
    split; [easy|split; [|split; [|lra]]]; [split; [eauto using accurate_weaken|eapply spread_weaken; eauto; lra]|].
    split; [|easy]. apply (orderly_weaken _ _ _ _ Log). intros q [[? ?]| ->]; (split; [lia|]); [easy|].
    unfold settled_at; now rewrite Left.
Qed.
Lemma children_safe eta k p F calls t b : visits eta -> (k <= K)%nat ->
  (length p + S eta = H)%nat -> reachable (S eta) (state_at p) -> alive F ->
  unsettled F eta <= INR calls -> INR K * test_delta A + call_delta * unsettled F eta <= b ->
  safe (logged_children (logged_visit plan eta (logged_descend plan eta)) k p F calls) t b (fun '(G, children, remaining, log) t' b' =>
    let T := INR calls - INR remaining in
    narrows G F /\ (forall a, (a < k)%nat -> ready G eta (next (state_at p) a) (children a)) /\
    (orderly (due F eta) G log /\ calls = (remaining + length (trainings log))%nat) /\
    T + unsettled G eta <= unsettled F eta /\
    t' <= t + INR k * size (n_test plan) + T * per_call plan /\ b - INR k * test_delta A - T * call_delta <= b').
Proof.
  intros Visits Le Depth Reach Alive Calls Budget. destruct (shares fits); pose proof call_delta_pos.
  induction k as [|k IH]; cbn [logged_children].
  - apply safe_return; simpl. split; [now apply narrows_refl|split; [lia|split; [|lra]]]. split; [now apply orderly_untrained|lia].
  - eapply safe_then; [apply IH; lia|]. intros [[[G earlier] calls1] log] t1 b1 (Narrows1 & Ready1 & [Log1 Count1] & Fall1 & Used1 & Spent1).
    pose proof (le_INR _ _ Le) as Few; rewrite (S_INR k) in *.
    eapply safe_then; [apply Visits; [rewrite app_length; simpl; lia|rewrite state_at_child; auto|apply Narrows1|lra|nra]|].
    intros [[[G' V] calls2] more] t2 b2 (Narrows2 & Ready2 & [Log2 Count2] & Fall2 & Used2 & Spent2). rewrite state_at_child in Ready2.
    apply safe_return; cbv zeta. split; [eauto using narrows_trans|split; [|split; [|lra]]].
    { intros a Lt; destruct (Nat.eqb_spec a k) as [->|]; auto. eapply ready_stays; [apply Narrows2|apply Ready1; lia]. }
    split; [|rewrite trainings_app, app_length; lia]. eapply orderly_weaken; [apply (orderly_app _ _ _ _ _ _ Log1 Log2 (proj1 Narrows2))|].
    + intros q q' _ Settled [_ Unsettled] [= Level State]. apply Unsettled; unfold settled_at; now rewrite <- Level, <- State.
    + intros q [|[? Unsettled]]; [easy|split; [easy|]]. contradict Unsettled. now apply (settled_stays F G (proj1 Narrows1)).
Qed.
Lemma descends_if_visits eta : (eta < H)%nat -> visits eta -> descends eta.
Proof.
  intros Deep Visits p F calls t b Depth Reach Alive Calls Budget. destruct (shares fits); pose proof call_delta_pos as Share.
  assert (Split : call_delta = INR K * test_delta A + train_delta A) by easy.
  destruct calls as [|calls]; [pose proof (unsettled_range F eta); simpl in Calls; lra|].
  cbn [logged_descend]; rewrite S_INR in *. eapply safe_then; [apply children_safe; auto; lra|].
  intros [[[G children] remaining] log] t1 b1 (Narrows1 & Ready & [Log Count] & Fall & Used & Spent). pose proof (unsettled_range G eta).
  eapply safe_then; [apply (td_elim_safe fits eta); auto; [apply Narrows1|nra]|].
  intros [G' V] t2 b2 ((Narrows2 & Rest) & -> & ->). apply safe_return; cbv zeta.
  pose proof (lacking_falls _ _ (settled_stays G G' (proj1 Narrows2)) eta).
  split; [split; eauto using narrows_trans|]. split; [|unfold unsettled, per_call in *; lra].
  split; [|rewrite trainings_app, app_length, in_app_iff; simpl; split; [lia|auto]]. assert (Left : (H - length p)%nat = S eta) by lia.
  apply (orderly_app _ (fun q => q = p) G); [easy| |apply Narrows2|intros q q' [? _] _ -> [= Level _]; lia]. split; [|split].
  - constructor; [|easy]. exists eta. split; [easy|split; [apply Narrows1|split; [easy|now split]]].
  - repeat constructor; easy.
  - intros q [<-|[]]. unfold settled_at; now rewrite Left.
Qed.
Theorem descend_safe eta : (eta < H)%nat -> descends eta.
Proof.
  induction eta as [|eta IH]; intros Deep; apply descends_if_visits; auto using visits_the_end.
  apply visits_if_descends, IH; lia.
Qed.
Theorem visit_safe eta : (eta < H)%nat -> visits eta.
Proof. destruct eta; intros; [apply visits_the_end|apply visits_if_descends, descend_safe; lia]. Qed.

(* From here on, count the unsettled states below the root. [paid] says that the episodes and the
   failure probability went on [calls] calls, and on one more for each state that was settled. *)
Definition paid (calls : R) F G t b t' b' := let T := calls + unsettled F (H - 1) - unsettled G (H - 1) in
  t' <= t + T * per_call plan /\ b - T * call_delta <= b'.
Lemma calls_suffice F eta : (eta < H)%nat -> unsettled F eta + 1 <= INR M * INR H.
Proof. intros Deep%le_INR; rewrite S_INR in Deep. pose proof (unsettled_range F eta); pose proof M_ge_1; nra. Qed.

Theorem dfs_learn_safe p F t b : valid p -> alive F -> call_delta * (unsettled F (H - 1) + 1) <= b ->
  safe (dfs_learn plan p F) t b (fun '(G, V) t' b' =>
    after_training F G (H - length p) (state_at p) V /\ paid 1 F G t b t' b').
Proof.
  intros Valid Alive Budget. pose proof (valid_reachable p Valid) as Reach. pose proof H_positive.
  unfold dfs_learn; rewrite (valid_left p Valid) in *. set (eta := (H - length p - 1)%nat) in *.
  pose proof call_delta_pos; pose proof per_call_pos. assert (Le : (eta <= H - 1)%nat) by lia.
  rewrite descend_erases; unfold unlogged; rewrite then_assoc.
  eapply safe_then; [apply descend_safe; auto; [lia|destruct Valid; lia|rewrite mult_INR; apply calls_suffice; lia|]|].
  { pose proof (lacking_grows (settled F) _ _ Le); unfold unsettled in *; nra. }
  intros [[[G V] remaining] log] t' b' (After & _ & Fall & Used & Spent). cbn [and_then]; apply safe_return; split; [easy|].
  pose proof (lacking_falls_more _ _ (settled_stays F G (proj1 (proj1 After))) _ _ Le).
  unfold paid, unsettled in *; split; nra.
Qed.
Theorem train_safe paths : Forall valid paths -> forall F t b, alive F ->
  call_delta * (unsettled F (H - 1) + INR (length paths)) <= b ->
  safe (train plan paths F) t b (fun G t' b' => narrows G F /\
    (forall p, In p paths -> Known A G (H - length p) (state_at p)) /\ paid (INR (length paths)) F G t b t' b').
Proof.
  pose proof call_delta_pos. induction 1 as [|p paths Valid _ IH]; intros F t b Alive Budget; cbn [train length] in *.
  - apply safe_return; unfold paid; simpl. split; [now apply narrows_refl|split; [easy|lra]].
  - rewrite S_INR in *. pose proof (pos_INR (length paths)).
    eapply safe_then; [apply dfs_learn_safe; auto; nra|]. intros [G V] t1 b1 ((Narrows1 & _ & _ & Here) & Used1 & Spent1).
    eapply safe_mono; [apply IH; [apply Narrows1|lra]|]. intros G' t2 b2 (Narrows2 & Later & Used2 & Spent2).
    split; [eauto using narrows_trans|split; [|unfold paid; lra]].
    intros q [<-|]; auto. eapply (known_stays fits); [apply Narrows2|easy].
Qed.
End Search.
