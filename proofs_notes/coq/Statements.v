(* What is proved: the model, what it means to run a program in it, and the theorems.

   Each [Definition NAME : Prop] is a theorem. A proof file ends in [Theorem NAME_proved : NAME], and
   `make proofs` fails without it. A "claims:" line names the runtime claims that the theorem states.
   This file imports definitions only. These are the ones that it uses.

   distribution A         finitely many outcomes with weights: [proper] if those are a probability law.
                          An outcome is [possible] if its weight is positive
   ret a, bind d k        surely a; draw a from d, and then draw from [k a]
   iid d n, uniform K     n independent draws; each of 0, ..., K - 1 with probability 1/K
   adaptively             draws, each chosen from the earlier ones, that update a state. See Probability/Distribution.v
   E d u, whp d delta P   the mean of u; "P fails with probability at most delta"
   transition, path       a triple (x, a, r); a list of actions from the start
   survivors, estimates   a list of regressors, by number; a rational for each of them
   policy f x             the first action with the largest [class f x a], which is [prediction f x]
   program A              a learner with a result in A. [run], below, gives its five cases their meaning
   tally                  turns a list of draws into counts, which is how a learner gets a sample
   threshold              a test of rationals. [decides], below, says which real bound it stands for
   search                 the parameters of DFS-LEARN: [n_test], [n_train], [eps_test] and TD-ELIM's [margin]
   schedule               a search [at_root] and one [on_demand], [n1], [n2], [eps_demand], a cap on the
                          [iterations], and whether it [repeats] a prefix that it has trained

   Algorithm/Lsvee.v has the pseudocode. Each routine takes the survivors F, and returns:

   consensus              Algorithm 6: its verdict, and the estimates
   td_elim                Algorithm 7, given the estimates at the [children]: survivors, and estimates
   dfs_learn              Algorithm 5: survivors, and estimates. [descend] is the same with a cap on calls,
                          and also returns how many are left
   explore_on_demand      Algorithm 8, given the estimate of V*: a regressor, and the survivors
   lsvee                  Algorithm 4: the same

   Algorithm/Logged.v has [logged_descend]: [descend] with a log of each call of TD-ELIM within it, at any depth,
   and of each CONSENSUS that returned true. [trainings log] lists the paths of the former.

   Finally, [unmet checks] lists the tests that some numbers fail. Only `lsvee coq` needs those. *)
From Lsvee Require Export Probability.Distribution Algorithm.Logged Algorithm.Numbers Algorithm.AdaptiveNumbers.
Open Scope R_scope.
(* Whole numbers and rationals stand for the reals that they are. *)
Local Coercion Pos.to_nat : positive >-> nat.
Local Coercion INR : nat >-> R.
Local Coercion Q2R : Q >-> R.

(** * The model *)

(* The learner is told a [setting]: H, K, M, N, and [class f x a], the value of regressor number f at (x, a).
   It is not told the world. A state emits an observation, and an action earns a reward and moves on. *)
Class world := {
  state : Type;
  start : state;
  next : state -> action -> state;
  emit : state -> distribution observation;
  reward : state -> observation -> action -> distribution Q;
  emit_proper : forall s, proper (emit s);
  reward_proper : forall s x a, proper (reward s x a);
  reward_range : forall s x a r, possible (reward s x a) r -> 0 <= Q2R r <= 1 }.

Section Model.
Context {told : setting} {hidden : world}.

(* Throughout, eta is the number of actions left. *)
Inductive reachable : nat -> state -> Prop :=
| at_start : reachable H start
| at_next eta s a : reachable (S eta) s -> (a < K)%nat -> reachable eta (next s a).
Definition state_at (p : path) : state := fold_left next p start.
Definition valid (p : path) := (length p < H)%nat /\ Forall (fun a => a < K)%nat p.

(* An episode of the policy of regressor f from s, its total reward, and the mean of that. *)
Fixpoint episode (f eta : nat) (s : state) : distribution (list transition) :=
  match eta with
  | O => ret []
  | S eta => bind (emit s) (fun x => let a := policy f x in bind (reward s x a) (fun r =>
             bind (episode f eta (next s a)) (fun rest => ret ((x, a, r) :: rest))))
  end.
Fixpoint payoff (e : list transition) : Q := match e with [] => 0%Q | (_, _, r) :: rest => (r + payoff rest)%Q end.
Definition actions (e : list transition) : path := map (fun t => snd (fst t)) e.
Definition value (f eta : nat) (s : state) : R := E (episode f eta s) (fun e => payoff e).

(* V*(s), by Bellman's equation. [best n q] is the largest of q 0, ..., q (n - 1), and at least q 0. *)
Fixpoint best (n : nat) (q : action -> R) : R := match n with O => q O | S a => Rmax (best a q) (q a) end.
Fixpoint Vstar (eta : nat) (s : state) : R :=
  match eta with
  | O => 0
  | S eta => E (emit s) (fun x => best K (fun a => E (reward s x a) Q2R + Vstar eta (next s a)))
  end.

(* The paper's assumptions. Transitions are deterministic by the type of [next]. *)
Class assumptions := {
  H_positive : (0 < H)%nat;
  K_positive : (0 < K)%nat;
  level : nat -> list state;
  level_size : forall eta, (length (level eta) <= M)%nat;
  level_complete : forall eta s, reachable (S eta) s -> In s (level (S eta));
  class_range : forall f x a, 0 <= class f x a <= 1;
  payoff_range : forall f e, possible (episode f H start) e -> payoff e <= 1;
  f_star : nat;
  realizable : forall eta s x a, reachable (S eta) s -> possible (emit s) x -> (a < K)%nat ->
    Q2R (class f_star x a) = E (reward s x a) Q2R + Vstar eta (next s a) }.
Context {assumed : assumptions}.

(* F holds f* and has at most N members. *)
Definition alive (F : survivors) := In f_star F /\ (length F <= N)%nat.
(* The paper's V^f(s, pi_f), which is 0 past the last level. *)
Definition predicted (f eta : nat) (s : state) : R :=
  match eta with O => 0 | S _ => E (emit s) (fun x => prediction f x) end.
Definition spread_at_most (F : survivors) eta s (bound : R) :=
  forall f g, In f F -> In g F -> predicted f eta s - predicted g eta s <= bound.
Definition accurate (V : estimates) (F : survivors) eta s (radius : R) :=
  forall f, In f F -> 0 <= V f <= 1 /\ - radius <= V f - predicted f eta s <= radius.
(* What one step by a survivor's policy loses, if play is optimal after it. *)
Definition risk_at_most (F : survivors) eta s (bound : R) :=
  forall f, In f F -> Vstar eta s - E (emit s) (fun x => class f_star x (policy f x)) <= bound.
Definition optimal (eps : R) (f : nat) := Vstar H start - value f H start <= eps.

(** * Running a program *)

(* One draw of TD-ELIM: an observation, a uniform action, and its reward. *)
Definition exploration (s : state) : distribution transition :=
  bind (emit s) (fun x => bind (uniform K) (fun a => bind (reward s x a) (fun r => ret (x, a, r)))).
Definition total_payoff (episodes : list (list transition)) : Q :=
  Qred (fold_right (fun e sum => payoff e + sum) 0 episodes)%Q.

(* The three requests are all that a learner can do. Each is answered from n fresh episodes.
   An outcome is the result, or None after a cap, and the number of episodes used. *)
Fixpoint run {A} (learner : program A) (used : R) : distribution (option A * R) :=
  match learner with
  | Return result => ret (Some result, used)
  | Stop _ => ret (None, used)
  | Observe _ p n go_on => bind (iid (emit (state_at p)) n) (fun draws =>
      run (go_on (tally same_observation draws)) (used + n))
  | Explore _ p n go_on => bind (iid (exploration (state_at p)) n) (fun draws =>
      run (go_on (tally same_transition draws)) (used + n))
  | Rollout _ f n keep go_on => bind (iid (episode f H start) n) (fun draws =>
      run (go_on (total_payoff draws) (map actions (firstn keep draws))) (used + n))
  end.

(* With probability at least 1 - delta the learner returns, and P holds of its result and its episodes. *)
Definition guarantees {A} (learner : program A) (delta : R) (P : A -> R -> Prop) :=
  whp (run learner 0) delta (fun outcome => exists result, fst outcome = Some result /\ P result (snd outcome)).
Definition decides (test : threshold) (bound : R) := forall q : Q, test q = true <-> q <= bound.

(** * The paper's schedule

   Every sample size may be larger than printed, and the logarithm L in the margin may be rounded up. *)
Definition paper_phi (eps : R) := eps / (320 * H ^ 2 * sqrt K).
Definition paper_testing (phi delta : R) (n : positive) := 2 * ln (2 * N / delta) / phi ^ 2 <= n.
Definition paper_training (phi delta : R) (n : positive) (margin : threshold) :=
  24 * ln (4 * N / delta) / phi ^ 2 <= n /\
  exists L, ln (2 * N / delta) <= L /\ 0 < L /\ 24 * L / phi ^ 2 <= n /\ decides margin (2 * phi ^ 2 + 22 * L / n).
Definition paper_search (eps delta : R) (plan : search) :=
  let phi := paper_phi eps in
  paper_testing phi (delta / (2 * M * K * H)) (n_test plan) /\
  paper_training phi (delta / (2 * M * H)) (n_train plan) (margin plan) /\
  forall eta, (0 < eta < H)%nat -> decides (eps_test plan eta) ((20 * eta - 5) * sqrt K * phi).
Definition paper_exploring (eps delta : R) (s : schedule) :=
  decides (eps_demand s) (eps / 2) /\
  32 * ln (6 * M * H / delta) / eps ^ 2 <= n1 s /\
  8 * ln (3 * M * H / delta) / eps <= n2 s /\ (0 < n2 s <= n1 s)%nat /\
  paper_search eps (delta / (3 * M * H ^ 2 * n2 s)) (on_demand s) /\
  iterations s = (M * H)%nat /\ repeats s = true.
Definition paper_schedule (eps delta : R) (s : schedule) :=
  paper_search eps (delta / 2) (at_root s) /\ paper_exploring eps (delta / 2) s.

(* The episodes of one TD-ELIM with the calls of CONSENSUS before it, and of each phase. *)
Definition per_call (plan : search) : R := n_train plan + K * n_test plan.
Definition search_episodes (plan : search) : R := M * H * per_call plan.
Definition exploring_episodes (s : schedule) : R :=
  M * H * n1 s + M * H * ((H - 1) * n2 s + 1) * per_call (on_demand s).
Definition paper_rate (eps delta : R) : R :=
  103219200 * M * H ^ 6 * K ^ 2 / eps ^ 3 * ln (8 * N * M * H * K / (eps * delta)) * ln (6 * M * H / delta).

(* Equations 7 and 8. With the tau1 of Theorem 5, the second defines the learned states of equation 12. *)
Definition bias_bound (phi tau1 : R) := 8 * phi * sqrt K + 2 * phi + tau1.
Definition risk_bound (phi tau1 : R) := 4 * phi * sqrt (2 * K) + 2 * phi + 2 * tau1.
Definition paper_tau1 (eps : R) (eta : nat) := 20 * (eta - 1) * sqrt K * paper_phi eps.
Definition learned (eps : R) (F : survivors) eta s :=
  risk_at_most F eta s (risk_bound (paper_phi eps) (paper_tau1 eps eta)).

(* What Theorem 5 says of one call within DFS-LEARN, about the survivors at that time. For TD-ELIM these are the
   conditions of Theorem 3, its conclusions, and last the inductive claim of Appendix G. *)
Definition as_claimed (eps : R) (c : subcall) : Prop :=
  let phi := paper_phi eps in
  match c with
  | consensus_accepted p F => let eta := (H - length p)%nat in spread_at_most F eta (state_at p) (20 * eta * sqrt K * phi)
  | td_elim_ran p F children G V =>
      let eta := (H - length p)%nat in let s := state_at p in let tau1 := paper_tau1 eps eta in
      (alive F /\ forall a, (a < K)%nat ->
         accurate (children a) F (eta - 1) (next s a) phi /\ spread_at_most F (eta - 1) (next s a) tau1) /\
      (In f_star G /\ spread_at_most G eta s (bias_bound phi tau1) /\
         risk_at_most G eta s (risk_bound phi tau1) /\ accurate V G eta s (phi / sqrt 12)) /\
      spread_at_most G eta s (20 * eta * sqrt K * phi)
  end.
(* The state that p leads to, with its level. *)
Definition place (p : path) : nat * state := (length p, state_at p).
End Model.

(** * The paper's theorems, with the repairs of the errata *)

(* LSVEE returns an eps-optimal policy, within the episodes of Appendix H.1.
   claims: thm1.optimal thm1.episodes *)
Definition theorem1 : Prop := forall (told : setting) (hidden : world) (assumed : assumptions) eps delta s F,
  0 < eps -> 0 < delta -> paper_schedule eps delta s -> alive F ->
  guarantees (lsvee s F) delta (fun '(f, _) episodes =>
    optimal eps f /\ episodes <= search_episodes (at_root s) + exploring_episodes s).

(* One schedule for theorem1 serves every world of the given sizes.
   With the printed sizes, rounded up, the bound has the paper's order.
   claims: thm1.optimal *)
Definition theorem1_rate : Prop := forall (told : setting) eps delta,
  (0 < H /\ 0 < K /\ 0 < M /\ 0 < N)%nat -> 0 < eps <= 1 -> 0 < delta <= 1 ->
  exists s, paper_schedule eps delta s /\ forall (hidden : world) (assumed : assumptions) F, alive F ->
    guarantees (lsvee s F) delta (fun '(f, _) episodes => optimal eps f /\ episodes <= paper_rate eps delta).

(* The hypotheses hold on a problem with three levels, where the first regressor's policy is not good enough. *)
Definition hypotheses_can_be_met : Prop := exists (told : setting) (hidden : world) (assumed : assumptions) s,
  H = 3%nat /\ paper_schedule (1 / 10) (1 / 10) s /\ alive [0; 1]%nat /\ ~ optimal (1 / 10) 0.

(* Numbers that pass the test of Algorithm/Numbers.v are such a schedule. Python's are put to that test. *)
Definition paper_checks_sound : Prop := forall (told : setting) (eps delta : Q) v,
  unmet (paper_checks eps delta v) = [] -> paper_schedule eps delta (schedule_of v).

(* Given its two conditions and child estimates in [0, 1], TD-ELIM keeps f*, and equations 7 to 9 hold.
   claims: thm3.survival thm3.bias thm3.risk thm3.estimation *)
Definition theorem3 : Prop := forall (told : setting) (hidden : world) (assumed : assumptions)
    phi delta tau1 n margin p F children,
  0 < phi -> 0 < delta -> paper_training phi delta n margin -> valid p -> alive F ->
  let eta := (H - length p)%nat in let s := state_at p in
  (forall a, (a < K)%nat ->
     accurate (children a) F (eta - 1) (next s a) phi /\ spread_at_most F (eta - 1) (next s a) tau1) ->
  guarantees (td_elim p F children n margin) delta (fun '(G, V) _ =>
    In f_star G /\ spread_at_most G eta s (bias_bound phi tau1) /\
    risk_at_most G eta s (risk_bound phi tau1) /\ accurate V G eta s (phi / sqrt 12)).

(* Equation 9 needs neither condition, nor that f* is alive.
   claims: thm3.estimation *)
Definition theorem3_estimation : Prop := forall (told : setting) (hidden : world) (assumed : assumptions)
    phi delta n margin p F children,
  0 < phi -> 0 < delta -> paper_training phi delta n margin -> valid p -> (length F <= N)%nat ->
  guarantees (td_elim p F children n margin) delta (fun '(G, V) _ =>
    accurate V G (H - length p) (state_at p) (phi / sqrt 12)).

(* CONSENSUS estimates to within phi, and decides rightly unless the spread is within 2 phi of eps_test.
   claims: thm4.estimation thm4.complete thm4.sound *)
Definition theorem4 : Prop := forall (told : setting) (hidden : world) (assumed : assumptions)
    phi delta eps_test n test p F,
  0 < phi -> 0 < delta -> paper_testing phi delta n -> decides test eps_test ->
  valid p -> (0 < length F <= N)%nat ->
  let eta := (H - length p)%nat in let s := state_at p in
  guarantees (consensus p F n test) delta (fun '(agreed, V) _ =>
    accurate V F eta s phi /\
    (spread_at_most F eta s (eps_test - 2 * phi) -> agreed = true) /\
    (agreed = true -> spread_at_most F eta s (eps_test + 2 * phi))).

(* With one delta for all the calls within DFS-LEARN: the conditions and conclusions of Theorem 3 hold at every call
   of TD-ELIM, and the spread is at most 20 eta sqrt K phi wherever TD-ELIM has run or CONSENSUS has returned true.
   TD-ELIM runs at most once a state, and T <= MH times. The returned survivors are learned at each of those states.
   claims: thm5.bias thm5.calls thm5.episodes thm3.pre.alive thm3.pre.range thm3.pre.estimation thm3.pre.bias *)
Definition theorem5 : Prop := forall (told : setting) (hidden : world) (assumed : assumptions) eps delta plan p F,
  0 < eps -> 0 < delta -> paper_search eps delta plan -> valid p -> alive F ->
  let logged := logged_descend plan (H - length p) p F (M * H)%nat in
  dfs_learn plan p F = (do (G, V, _, _) <- logged; Return (G, V)) /\
  guarantees logged delta (fun '(G, V, _, log) episodes => let T := length (trainings log) in
    Forall (as_claimed eps) log /\ NoDup (map place (trainings log)) /\
    (T <= M * H)%nat /\ episodes <= T * per_call plan /\
    In p (trainings log) /\ In f_star G /\ accurate V G (H - length p) (state_at p) (paper_phi eps / sqrt 12) /\
    forall q, In q (trainings log) -> let eta := (H - length q)%nat in
      spread_at_most G eta (state_at q) (bias_bound (paper_phi eps) (paper_tau1 eps eta)) /\ learned eps G eta (state_at q)).

(* After DFS-LEARN at the root, any survivor estimates V* to within eps/8.
   claims: cor1 *)
Definition corollary1 : Prop := forall (told : setting) (hidden : world) (assumed : assumptions) eps delta plan F,
  0 < eps -> 0 < delta -> paper_search eps delta plan -> alive F ->
  guarantees (dfs_learn plan [] F) delta (fun '(G, V) episodes =>
    (forall f, In f G -> Rabs (V f - Vstar H start) <= eps / 8) /\ episodes <= search_episodes plan).

(* EXPLORE-ON-DEMAND stays within its cap of MH tests. The root must be learned: the erratum untrained-root.
   claims: thm6.iterations *)
Definition theorem6 : Prop := forall (told : setting) (hidden : world) (assumed : assumptions) eps delta s F (V : Q),
  0 < eps -> 0 < delta -> paper_exploring eps delta s -> alive F ->
  Rabs (V - Vstar H start) <= eps / 8 -> learned eps F H start ->
  guarantees (explore_on_demand s F V) delta (fun '(f, _) episodes =>
    optimal eps f /\ episodes <= exploring_episodes s).

(** * The lower bounds of Appendix A

   They hold for every learner, so they need wider notions of one than [program]. Each is a tree, which may branch on
   all that it has seen and on its own random draws, and stops when it likes. It need not be computable. A learner
   that might sample for ever is such a tree once it is cut off past the bound, which changes none of these events.
   Each of its own draws has finitely many outcomes, with any real weights. *)
Module AppendixA.
Definition coin {A} (p : R) (heads tails : A) : distribution A := [(p, heads); (1 - p, tails)].

(* Arm a pays 1 with probability [mean a]. An outcome is the arm named, and each pull with whether it paid. *)
Inductive bandit_algorithm :=
| Name (arm : nat)
| Toss (d : distribution nat) (_ : proper d) (go_on : nat -> bandit_algorithm)
| Pull (arm : nat) (go_on : bool -> bandit_algorithm).
Fixpoint play (mean : nat -> R) (learner : bandit_algorithm) : distribution (nat * list (nat * bool)) :=
  match learner with
  | Name a => ret (a, [])
  | Toss d _ go_on => bind d (fun z => play mean (go_on z))
  | Pull a go_on => bind (coin (mean a) true false) (fun paid =>
      bind (play mean (go_on paid)) (fun '(named, later) => ret (named, (a, paid) :: later)))
  end.
Definition bandit (eps : R) (i a : nat) : R := 1 / 2 + if a =? i then eps else 0.
(* The probability that the learner names a wrong arm or makes more than T pulls, if arm i is eps better than the rest. *)
Definition error (eps : R) (i : nat) (learner : bandit_algorithm) (T : R) : R :=
  Pr (play (bandit eps i) learner) (fun '(named, pulls) => named <> i \/ T < length pulls).

(* An agent meets a [world] one step at a time. It sees each observation and reward, and never the state.
   Only [Reset] counts as an episode, however few or many steps follow. A step before the first one is a [Quit]. *)
Inductive agent (A : Type) :=
| Answer (result : A)
| Quit
| Draw (d : distribution nat) (_ : proper d) (go_on : nat -> agent A)
| Reset (go_on : observation -> agent A)
| Step (a : action) (go_on : Q -> observation -> agent A).
Arguments Answer {A}. Arguments Quit {A}. Arguments Draw {A}. Arguments Reset {A}. Arguments Step {A}.
Definition history_policy := list transition -> observation -> action.

Section Agents.
Context {told : setting} {hidden : world}.
Fixpoint interact {A} (learner : agent A) (now : option (state * observation)) (used : R) : distribution (option A * R) :=
  match learner, now with
  | Answer result, _ => ret (Some result, used)
  | Draw d _ go_on, _ => bind d (fun z => interact (go_on z) now used)
  | Reset go_on, _ => bind (emit start) (fun x => interact (go_on x) (Some (start, x)) (used + 1))
  | Step a go_on, Some (s, x) => bind (reward s x a) (fun r => bind (emit (next s a)) (fun x' =>
      interact (go_on r x') (Some (next s a, x')) used))
  | Quit, _ | Step _ _, None => ret (None, used)
  end.
(* The probability that the agent answers, and P holds of its answer and its episodes. *)
Definition chance {A} (learner : agent A) (P : A -> R -> Prop) : R :=
  Pr (interact learner None 0) (fun outcome => exists result, fst outcome = Some result /\ P result (snd outcome)).

(* The value of a policy that remembers its episode, and how far that is below the optimum. *)
Fixpoint worth (pi : history_policy) (eta : nat) (s : state) (past : list transition) : R :=
  match eta with
  | O => 0
  | S eta => E (emit s) (fun x => let a := pi past x in
             E (reward s x a) (fun r => r + worth pi eta (next s a) (past ++ [(x, a, r)])))
  end.
Definition shortfall (pi : history_policy) : R := Vstar H start - worth pi H start [].
Definition Qstar (eta : nat) (s : state) x a : R := E (reward s x a) Q2R + Vstar (eta - 1) (next s a).
End Agents.

(* Appendix A.1: [hidden] is the problem of the path p. After h actions it is in a good or a bad state, and both show
   the observation h. Only p's action leads from good to good. Only the last action pays, and better after all of p. *)
Definition full_path {told : setting} (p : path) := length p = H /\ Forall (fun a => a < K)%nat p.
Definition needle {told : setting} (gap : R) (p : path) (hidden : world) := full_path p /\
  exists node : nat -> bool -> state, start = node O true /\ forall h good x a,
    let still_good := (good && (a =? nth h p O))%bool in
    emit (node h good) = ret (N.of_nat h) /\ next (node h good) a = node (S h) still_good /\
    reward (node h good) x a = if S h =? H then coin (1 / 2 + if still_good then gap else 0) 1%Q 0%Q else ret 0%Q.

(* The classes of Appendix A.2. In the first, policy number f answers the observation x with digit x of f in base K.
   The second has a regressor for each path p. It sees rho: the actions so far, and last the one to be rated. *)
Definition all_maps (levels arms : nat) : setting := {|
  H := levels; K := arms; M := 2; N := arms ^ levels;
  class f x a := if a =? (f / arms ^ N.to_nat x) mod arms then 1%Q else 0%Q |}.
Definition history_regressor (gap : R) (p rho : path) : R :=
  1 / 2 + if same_path rho (firstn (length rho) p) then gap else 0.
End AppendixA.

Section LowerBounds.
Import AppendixA.

(* Every algorithm has a bandit on which, with probability at least 1/3, it names a wrong arm or makes more than
   K/(72 eps^2) pulls. The bandit does not depend on the algorithm's draws: the erratum derandomise.
   claims: thm2 *)
Definition theorem2 : Prop := forall (arms : nat) eps (learner : bandit_algorithm),
  (2 <= arms)%nat -> 0 < eps <= sqrt (1 / 8) ->
  exists i, (i < arms)%nat /\ 1 / 3 <= error eps i learner (arms / (72 * eps ^ 2)).

(* Each path has its problem. No policy is more than the gap below the optimum there: the erratum gap-epsilon.
   Past one level, no function of the observation and the action is Q*, so theorem1 does not apply. *)
Definition needle_family : Prop := forall (told : setting) gap p,
  (0 < H)%nat -> (2 <= K)%nat -> 0 < gap <= 1 / 2 -> full_path p ->
  (exists hidden, needle gap p hidden) /\
  forall hidden, needle gap p hidden ->
    Vstar H start = 1 / 2 + gap /\ (forall pi, shortfall pi = 0 \/ shortfall pi = gap) /\
    ((1 < H)%nat -> ~ exists f, forall eta s x a,
       reachable (S eta) s -> possible (emit s) x -> (a < K)%nat -> f x a = Qstar (S eta) s x a).

(* Appendix A.1 at the constants of Theorem 2: every agent has a problem in which, with probability at least 1/3,
   K^H/(72 eps^2) episodes do not give it a policy that is strictly within eps. It may return any deterministic policy. *)
Definition needle_lower_bound : Prop := forall (told : setting) eps (learner : agent history_policy),
  (0 < H)%nat -> (2 <= K)%nat -> 0 < eps <= sqrt (1 / 8) ->
  exists p hidden, needle eps p hidden /\
    chance learner (fun pi episodes => shortfall pi < eps /\ episodes <= K ^ H / (72 * eps ^ 2)) <= 2 / 3.

(* Reactive policies are not enough. One of the K^H is optimal in each problem with gap 2 eps, yet every agent has
   such a problem in which K^H/(288 eps^2) episodes find an eps-optimal one with probability at most 2/3.
   claims: prop1 *)
Definition proposition1 : Prop := forall levels arms eps, let told := all_maps levels arms in
  (0 < H)%nat -> (2 <= K)%nat -> 0 < eps <= sqrt (1 / 32) ->
  (forall p hidden, needle (2 * eps) p hidden -> exists best, (best < N)%nat /\ optimal 0 best /\
     forall f, (f < N)%nat -> value f H start = bandit (2 * eps) best f) /\
  forall learner : agent nat, exists p hidden, needle (2 * eps) p hidden /\
    chance learner (fun f episodes => optimal eps f /\ episodes <= K ^ H / (288 * eps ^ 2)) <= 2 / 3.

(* Realizability is not enough. In the problem of p, the regressor of p is Q*, and the same bound holds.
   It holds for any deterministic policy that the agent returns, and so for the greedy policies of the K^H regressors.
   claims: prop2 *)
Definition proposition2 : Prop := forall (told : setting) eps,
  (0 < H)%nat -> (2 <= K)%nat -> 0 < eps <= sqrt (1 / 32) ->
  (forall p hidden rho x a, needle (2 * eps) p hidden -> valid rho ->
     history_regressor (2 * eps) p (rho ++ [a]) = Qstar (H - length rho) (state_at rho) x a) /\
  forall learner : agent history_policy, exists p hidden, needle (2 * eps) p hidden /\
    chance learner (fun pi episodes => shortfall pi <= eps /\ episodes <= K ^ H / (288 * eps ^ 2)) <= 2 / 3.

(* The two sides share their model. Each program is an agent, with the same law of results and episodes in every world. *)
Definition programs_are_agents : Prop := forall (told : setting) A (learner : program A), (0 < K)%nat ->
  exists same : agent A, forall (hidden : world) u, E (interact same None 0) u = E (run learner 0) u.

(* Theorem 1 in the terms of proposition1: with a class that is both reactive and realizable, one agent finds an
   eps-optimal policy in every world, within a number of episodes that is polynomial in H, K, M and log N. *)
Definition theorem1_for_agents : Prop := forall (told : setting) eps delta F,
  (0 < H /\ 0 < K /\ 0 < M /\ 0 < N)%nat -> 0 < eps <= 1 -> 0 < delta <= 1 ->
  exists learner : agent nat, forall (hidden : world) (assumed : assumptions), alive F ->
    1 - delta <= chance learner (fun f episodes => optimal eps f /\ episodes <= paper_rate eps delta).

(* The lower bounds do not ask for the impossible, and are tight up to a logarithm: n tries of each arm, or of each
   path, find the best one with probability at least 1 - delta. *)
Definition enough_samples_succeed : Prop := forall levels arms gap delta (n : positive), let told := all_maps levels arms in
  (0 < H)%nat -> (2 <= K)%nat -> 0 < gap <= 1 / 2 -> 0 < delta -> 2 * ln (N / delta) / gap ^ 2 <= n ->
  (exists learner, forall i, (i < N)%nat -> error gap i learner (N * n) <= delta) /\
  (exists learner, forall p hidden, needle gap p hidden ->
     1 - delta <= chance learner (fun f episodes => optimal 0 f /\ episodes <= N * n)) /\
  (exists learner, forall p hidden, needle gap p hidden ->
     1 - delta <= chance learner (fun pi episodes => shortfall pi = 0 /\ episodes <= N * n)).
End LowerBounds.

(** * The tight schedule: ours, not the paper's. See proofs_notes/tight.md

   As above, sizes and logarithms may be rounded up. So may J, the number of tests that may fail.
   L may not go far up, since a wider margin keeps worse regressors. *)
Section Tight.
Context {told : setting}.
Definition tight_phi (eps : R) := eps / (5 * H * (7 * sqrt K + 4)).
Definition tight_bias (eps : R) (eta : nat) := eta * (10 * sqrt K + 6) * tight_phi eps.
(* How many prefixes of lengths 1 to l there can be in J paths, and T, the bound on calls of TD-ELIM. *)
Fixpoint prefix_bound (J : R) (l : nat) : R :=
  match l with O => 0 | S shorter => prefix_bound J shorter + Rmin (K ^ l) J end.
Definition tight_calls (s : schedule) : R := 1 + M * (H - 1) + prefix_bound (iterations s - 1) (H - 1).

Definition tight_search (eps delta T : R) (plan : search) :=
  let phi := tight_phi eps in let least_L := ln (4 * N * T * (K + 2) / delta) in
  least_L / (2 * phi ^ 2) <= n_test plan /\ least_L / (2 * phi ^ 2) <= n_train plan /\
  (exists L, least_L <= L <= 41 / 20 * phi ^ 2 * n_train plan /\ decides (margin plan) (2 * phi ^ 2 + L / n_train plan)) /\
  forall eta, (0 < eta < H)%nat -> decides (eps_test plan eta) (tight_bias eps eta - 2 * phi).
Definition tight_schedule (eps delta : R) (s : schedule) :=
  let J := iterations s - 1 in let I := M * (H - 1) in let l := ln (4 / delta) in
  0 <= J /\ ((1 < H)%nat -> 5 * (I - 1 + l + sqrt (l * (l + 2 * (I - 1)))) / eps <= J) /\
  512 * ln (8 * (J + 1) / delta) / eps ^ 2 <= n1 s /\ n2 s = 1%nat /\
  decides (eps_demand s) (2 * eps / 3) /\ repeats s = false /\
  tight_search eps delta (tight_calls s) (at_root s) /\ on_demand s = at_root s.
Definition tight_episodes (s : schedule) : R := tight_calls s * per_call (at_root s) + iterations s * n1 s.
End Tight.

(* With probability at least 1 - delta, LSVEE under the tight schedule returns an eps-optimal policy,
   within J + 1 tests and T (K + 1) n + (J + 1) n1 episodes.
   claims: thm1.optimal tight.pass tight.iterations tight.episodes *)
Definition tight_is_pac : Prop :=
  forall (told : setting) (hidden : world) (assumed : assumptions) (eps delta : R) (s : schedule) (F : survivors),
  0 < eps -> 0 < delta <= 1 -> alive F -> tight_schedule eps delta s ->
  guarantees (lsvee s F) delta (fun '(f, _) episodes => optimal eps f /\ episodes <= tight_episodes s).

(* Numbers that pass the test of Algorithm/TightNumbers.v are such a schedule. Python's are put to that test. *)
Definition tight_checks_sound : Prop := forall (told : setting) (eps delta : Q) v,
  unmet (tight_checks eps delta v) = [] -> tight_schedule eps delta (tight_of eps v).

(** * The adaptive schedule: ours, not the paper's. See proofs_notes/adaptive.md

   [certified_search], in Algorithm/Adaptive.v, returns a regressor and the survivors.
   The loop picks each sample size n and each share of delta. Whatever they are, a radius is at least
   Hoeffding's, and a margin at least that of the tight schedule. The fallback is the tight schedule at
   delta/2, and the loop gives way to it within that schedule's bound on episodes. *)
Definition adaptive_parameters {told : setting} (eps delta : R) (s : adaptive_schedule) :=
  (forall (share : Q) (n : positive), 0 < share -> sqrt (ln (2 * N / share) / (2 * n)) <= radius s share n) /\
  (forall (share : Q) (n : positive) (phi : Q), 0 < share ->
    exists L, ln (2 * N / share) <= L /\ decides (step_margin s share n phi) (2 * phi ^ 2 + L / n)) /\
  tight_schedule eps (delta / 2) (fallback s) /\ certificate_budget s <= tight_episodes (fallback s).

(* With probability at least 1 - delta, the adaptive loop returns an eps-optimal policy, on a certificate or
   from its fallback, within twice the episodes of the tight schedule at delta/2.
   claims: thm1.optimal adaptive.episodes *)
Definition adaptive_is_pac : Prop :=
  forall (told : setting) (hidden : world) (assumed : assumptions) (eps delta : Q) (s : adaptive_schedule) (F : survivors),
  0 < eps -> 0 < delta <= 1 -> alive F -> adaptive_parameters eps delta s ->
  guarantees (certified_search s eps delta F) delta (fun '(f, _) episodes =>
    optimal eps f /\ episodes <= 2 * tight_episodes (fallback s)).

(* Neither theorem is empty: both schedules exist at all sizes, before any world is chosen. *)
Definition our_schedules_exist : Prop := forall (told : setting) (eps delta : R),
  (0 < H /\ 0 < K /\ 0 < M)%nat -> 0 < eps -> 0 < delta <= 1 -> (exists s, tight_schedule eps delta s) /\ exists s, adaptive_parameters eps delta s.

(* Numbers that pass the test of Algorithm/AdaptiveNumbers.v are such a schedule. Python's are put to that test. *)
Definition adaptive_checks_sound : Prop := forall (told : setting) (eps delta : Q) v w,
  unmet (adaptive_checks eps delta v w) = [] -> adaptive_parameters eps delta (adaptive_of eps v w).

(** * The checker of `betting`, in a stochastic world

   This schedule is ours. The checker is [begin], [check] and [restart] of Algorithm/Betting.v: it keeps the [live]
   pairs of factors, an [upper] bound on V*, and a [lower] bound on the value of the [chosen] regressor's policy.
   A regressor has one factor a level, and [class i] is factor number i. [verdict_of eps] is [Refuted] if no pair is live
   or the bounds cross, and otherwise [Certified] if they are within eps. Log wealth is in units of 1/ONE^2.
   Algorithm/Stages.v has the [stages] of fixed bets that end a run, with their [accuracy], bet and share of delta. *)

From Lsvee Require Algorithm.Stages.
Module Stochastic.
Import Algorithm.Betting Algorithm.Stages.
Local Open Scope R_scope.

(* The start is random, and a reward is drawn together with the next state. *)
Class world := {
  state : Type;
  start : distribution state;
  emit : state -> distribution observation;
  respond : state -> observation -> action -> distribution (Q * state);
  start_proper : proper start;
  emit_proper : forall s, proper (emit s);
  respond_proper : forall s x a, proper (respond s x a) }.

Section Model.
Context {told : setting} {hidden : world}.

(* [reachable eta s sum]: an episode can be in s with eta actions left, having earned sum. *)
Inductive reachable : nat -> state -> R -> Prop :=
| at_start s : possible start s -> reachable H s 0
| at_next eta s sum x a r s' : reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
    possible (respond s x a) (r, s') -> reachable eta s' (sum + Q2R r).
(* There are levels and actions, no reward is negative, and no episode earns more than 1. *)
Definition bounded := (0 < H)%nat /\ (0 < K)%nat /\ (forall s sum, reachable 0 s sum -> sum <= 1) /\
  forall eta s sum x a r s', reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
    possible (respond s x a) (r, s') -> 0 <= Q2R r.

(* Bellman's equation. The optimum is that of a player who sees the state. *)
Definition backup (V : state -> R) s x a := E (respond s x a) (fun '(r, s') => Q2R r + V s').
Fixpoint Vstar (eta : nat) (s : state) : R :=
  match eta with O => 0 | S eta => E (emit s) (fun x => best K (backup (Vstar eta) s x)) end.
Definition optimum := E start (Vstar H).
(* The regressor with the factor [f h] at level h is within zeta of Q* wherever an episode can be. *)
Definition near (zeta : R) (f : nat -> nat) := 0 <= zeta /\ forall eta s sum x a,
  reachable (S eta) s sum -> possible (emit s) x -> (a < K)%nat ->
  Rabs (class (f (H - S eta)%nat) x a - backup (Vstar eta) s x a) <= zeta.
(* F lists the pairs of factors of each level, and f is a path through them. Nothing reads the factor [f H]. *)
Definition member (f : nat -> nat) (F : list (list (nat * nat))) :=
  length F = H /\ forall h, (h < H)%nat -> In (f h, f (S h)) (nth h F []).

(* An episode of the policy pi, which sees the level and the observation. *)
Fixpoint walk (pi : nat -> observation -> action) (eta : nat) (s : state) : distribution (list transition) :=
  match eta with
  | O => ret []
  | S eta => bind (emit s) (fun x => let a := pi (H - S eta)%nat x in bind (respond s x a) (fun '(r, s') =>
             bind (walk pi eta s') (fun rest => ret ((x, a, r) :: rest))))
  end.
(* [act] follows the policy of g, but for a detour. A round has one episode for each of its detours. *)
Definition episode g detour := bind start (walk (act g detour) H).
Definition value g : R := E (episode g None) (fun e => payoff e).
Fixpoint play g (detours : list (option (nat * nat))) :=
  match detours with
  | [] => ret []
  | d :: rest => bind (episode g d) (fun e => bind (play g rest) (fun others => ret ((d, e) :: others)))
  end.

(* A strategy is any random function of all earlier moves and episodes. Its bets are fixed before the
   round is played. [rounds] lists the checker after each move. *)
Definition answer (m : move) := match m with Round p => play (played p) (detours p) | Restart _ => ret [] end.
Definition update zeta T c (m : move) seen := match m with Round p => check zeta T c p seen | Restart d => restart d c end.
Definition rounds zeta T := adaptively answer (update zeta T).

(* The threshold for a level alpha is ln (1/alpha), in the checker's units, or more. *)
Definition high_enough (T : Q -> Z) := forall alpha : Q, 0 < alpha -> IZR ONE ^ 2 * ln (/ alpha) <= IZR (T alpha).
(* With probability at least 1 - risk, P holds after every move at once. That is so for any strategy, any
   number of moves, and any share d of delta for the checker to begin with. *)
Definition always zeta T (delta : Q) F (risk : R) (P : checker -> Prop) := forall choose n (d : Q) first,
  (forall past, proper (choose past)) -> 0 < d <= delta ->
  whp (rounds zeta T choose n [] (begin delta d F first)) risk (Forall P).

(* The whole loop. The strategy plays until the gap is closed, it gives up, or its budget of episodes or its
   n rounds are spent. Then the course [ending] is followed. An outcome is the last checker, and the episodes used. *)
Fixpoint follow (rest : course) (used : nat) : distribution (checker * nat) :=
  match rest with
  | Finished c => ret (c, used)
  | Play p go_on => bind (play (played p) (detours p)) (fun seen => follow (go_on seen) (used + length (detours p)))
  end.
Fixpoint loop zeta eps T (ending : checker -> course) choose (budget n : nat) past (c : checker) (used : nat) :=
  match n with
  | O => follow (ending c) used
  | S n => if orb (closed eps c) (budget <=? used)%nat then follow (ending c) used else
      bind (choose past) (fun planned => match planned with
      | None => follow (ending c) used
      | Some p => bind (play (played p) (detours p)) (fun seen =>
          loop zeta eps T ending choose budget n ((p, seen) :: past) (check zeta T c p seen) (used + length (detours p)))
      end)
  end.
(* P is the number of regressors of a table, or else the number of pairs. *)
Definition counted F (P : nat) := (0 < P)%nat /\ (F = table H P \/ length F = H /\ P = length (concat F)).
(* Half a stage has n episodes. With its bet lambda, n lambda^2 is at least each threshold of its checker, and
   enough for Hoeffding's inequality. *)
Definition stage_numbers zeta eps delta T (P : nat) (n : Z) :=
  let d := stage_share delta P in let room := (n * stage_bet zeta eps ^ 2)%Z in
  Forall (fun alpha => T alpha <= room)%Z [pair_share d; upper_share d; lower_share d 1] /\
  ln ((P + 1) / d) <= 2 * IZR room / IZR ONE ^ 2.
End Model.
End Stochastic.

Section Betting.
Import Algorithm.Betting Algorithm.Stages Stochastic.
Local Open Scope R_scope.

(* Whatever the strategy, if some regressor is within zeta of Q*: it is never eliminated, both bounds are
   true, the class is never called refuted, and a certified policy is eps-optimal.
   claims: betting.survival betting.upper betting.lower betting.refutation betting.optimal *)
Definition betting_sound : Prop := forall (told : setting) (hidden : world) (zeta eps delta : Q) T F f,
  bounded -> high_enough T -> member f F -> near zeta f ->
  always zeta T delta F delta (fun c =>
    member f (live c) /\ optimum <= upper c /\ lower c <= value (chosen c) /\ verdict_of eps c <> Refuted /\
    (verdict_of eps c = Certified -> optimum - value (chosen c) <= eps)).

(* That regressor's survival takes a third of delta.
   claims: betting.survival *)
Definition betting_survival : Prop := forall (told : setting) (hidden : world) (zeta delta : Q) T F f,
  bounded -> high_enough T -> member f F -> near zeta f ->
  always zeta T delta F (delta / 3) (fun c => member f (live c)).

(* The lower bound takes another third, and assumes nothing of the class.
   claims: betting.lower *)
Definition betting_lower_bound : Prop := forall (told : setting) (hidden : world) (zeta delta : Q) T F,
  bounded -> high_enough T -> always zeta T delta F (delta / 3) (fun c => lower c <= value (chosen c)).

(* Whatever the strategy, a run ends within its budget, one more round, and P stages of 2n episodes. For any class
   the gap is then at most the accuracy, or the class is refuted. If some regressor is within zeta of Q*, it is the
   former, and the policy is that close to optimal. Python's budget is 2nP, and its rounds have at most 2^16 episodes.
   claims: betting.episodes betting.stop *)
Definition betting_ends : Prop :=
  forall (told : setting) (hidden : world) (zeta eps delta : Q) T F P sizes choose (largest budget n : nat) first,
  bounded -> high_enough T -> 0 <= zeta -> 0 < delta <= 1 -> counted F P ->
  stage_numbers zeta eps delta T P (Z.of_nat (list_sum sizes)) ->
  (forall past, proper (choose past) /\ forall p, possible (choose past) (Some p) -> (length (detours p) <= largest)%nat) ->
  let A := accuracy zeta eps in
  let runs := loop zeta eps T (stages zeta eps delta T P sizes P) choose budget n []
                (begin ((19 # 20) * delta) ((9 # 10) * delta) F first) 0 in
  (forall c used, possible runs (c, used) -> (used <= budget + largest + P * (2 * list_sum sizes))%nat) /\
  whp runs (delta / 20) (fun '(c, _) => verdict_of A c <> Undecided) /\
  forall f, member f F -> near zeta f ->
    whp runs delta (fun '(c, _) => verdict_of A c = Certified /\ optimum - value (chosen c) <= A).

(* Such thresholds and such an n exist at all sizes, so the stages take O(P H^2/A^2 log (PH/delta)) episodes.
   At an accuracy of 1 no stage is played. *)
Definition betting_rate : Prop := exists T, high_enough T /\ forall (told : setting) (zeta eps delta : Q) P,
  let A := accuracy zeta eps in (0 < H /\ 0 < P)%nat -> 0 <= zeta -> 0 < delta <= 1 -> A < 1 ->
  exists n : nat, stage_numbers zeta eps delta T P (Z.of_nat n) /\
    n <= 2 * ((10 * H + 12) / A) ^ 2 * ln (20 * P * Rmax (6 * H) (P + 2) / delta).

(* Numbers that pass the test of Algorithm/Stages.v are such. Python's are put to that test. *)
Definition betting_stage_checks_sound : Prop := forall (told : setting) (zeta eps delta : Q) T P n,
  unmet (stage_checks zeta eps delta T P n) = [] -> stage_numbers zeta eps delta T P n.

(* Every row of a table, and every choice of one factor a level from a product, is a member. *)
Definition betting_classes : Prop := forall told : setting,
  (forall n i, (i < n)%nat -> member (fun _ => i) (table H n)) /\
  (forall widths f, length widths = H -> (forall h, h <= H -> f h < nth h widths 1)%nat -> member f (product widths)).

(* Any list of thresholds is high enough once vetted. A replay vets Python's, and names those that fail. *)
Definition betting_thresholds : Prop := forall claimed, high_enough (vetted claimed).

(* The hypotheses hold in a world with two levels, a random start and random moves, for a product class and
   zeta = 1/100. One of its policies is far from optimal, and the stages reach an accuracy of 1/4. *)
Definition betting_hypotheses_can_be_met : Prop := exists (told : setting) (hidden : world) T f,
  H = 2%nat /\ bounded /\ high_enough T /\ member f (product [2; 2]%nat) /\ near (1 / 100) f /\
  optimum = 3 / 4 /\ value [0; 0]%nat = 3 / 8 /\ counted (product [2; 2]%nat) 6 /\
  accuracy (1 # 100) (1 # 4) = (1 # 4)%Q /\ exists n, stage_numbers (1 # 100) (1 # 4) (1 # 10) T 6 (Z.of_nat n).
End Betting.

(** * The checkers of `race` and `backups`, in the same stochastic world

   Both algorithms are ours. [race_round] of Algorithm/Race.v keeps accounts of bets, from which a leader gets its
   [race_lower], the [class_upper] and its [class_gap]. [enter] of Algorithm/Backups.v keeps the steps that were seen and
   the accounts of table policies, with the bounds [optimum_at_most] and [value_at_least], which is for [best_rules].
   It is given [decoders] maps to latent states, of which it takes each to have [most_states], and whether levels are [pooled]. *)

From Lsvee Require Algorithm.Race Algorithm.Backups.
Module Actors.
Import Algorithm.Race Algorithm.Backups Stochastic.
Local Open Scope R_scope.

Section Model.
Context {told : setting} {hidden : world}.

Notation actor := (list transition -> observation -> action) (only parsing).
(* An episode of an actor, which sees all of the episode so far. An action that does not exist counts as action 0. *)
Definition legal (a : action) : action := if (a <? K)%nat then a else O.
Fixpoint roam (pi : actor) (eta : nat) (past : list transition) (s : state) : distribution (list transition) :=
  match eta with
  | O => ret []
  | S eta => bind (emit s) (fun x => let a := legal (pi past x) in bind (respond s x a) (fun '(r, s') =>
             bind (roam pi eta (past ++ [(x, a, r)]) s') (fun rest => ret ((x, a, r) :: rest))))
  end.
Definition episode_of (pi : actor) := bind start (roam pi H []).
Definition value_of (pi : actor) : R := E (episode_of pi) (fun e => payoff e).
(* With probability at least 1 - risk, P holds after every move at once, for any strategy and any number of moves. *)
Definition throughout {C Move} (answer : Move -> distribution (list (list transition))) update (first : C) risk P :=
  forall choose n, (forall past, proper (choose past)) -> whp (adaptively answer update choose n [] first) risk (Forall P).

Definition listed (f : nat) : actor := fun _ => policy f.
Definition heat_episodes (p : heat) := iid (episode_of (listed (runner p))) (laps p).

Context {given : decoding}.
(* With n = 1, an actor can depend on every earlier episode. *)
Definition requested (m : request) :=
  match m with
  | Exploring pi n => iid (episode_of pi) n
  | Evaluating rules _ n => iid (episode_of (by_rules rules)) n
  | Proposing _ => ret []
  end.
(* An episode can see x in s, with eta actions left after the next. *)
Definition occurs eta s x := exists sum, reachable (S eta) s sum /\ possible (emit s) x.
(* On each level, Q* is a table over the states of the decoder [right eta]. *)
Definition decodable (right : nat -> nat) := exists q, forall eta, (right eta < decoders)%nat /\
  forall s x a, occurs eta s x -> (a < K)%nat -> backup (Vstar eta) s x a = q eta (latent (right eta) (Some x)) a.
(* Once an episode has ended, each step that is left earns one constant. *)
Definition ends_evenly := exists c, forall eta s x a, occurs eta s x -> states_of x = None -> (a < K)%nat ->
  backup (Vstar eta) s x a = S eta * c /\ forall r s', possible (respond s x a) (r, s') -> Q2R r = c.
(* A decoder gives at most [most_states] states on a level. If there are several, that is so on all steps that serve the level. *)
Definition few_states := exists states, forall eta d, (d < decoders)%nat -> (length (states eta d) <= most_states)%nat /\
  forall own s x, occurs own s x -> serves own eta = true -> own = eta \/ (1 < decoders)%nat ->
    states_of x <> None -> In (latent d (Some x)) (states eta d).
(* A state of d and an action fix the law of the reward, and before the last level its joint law with the next state of d. *)
Definition stationary (d : nat) := forall eta s x eta' s' x' a, occurs eta s x -> occurs eta' s' x' ->
  states_of x <> None -> latent d (Some x) = latent d (Some x') -> (a < K)%nat ->
  let same u := E (respond s x a) u = E (respond s' x' a) u in
  (forall u, same (fun '(r, _) => u r)) /\
  ((0 < eta)%nat -> (0 < eta')%nat -> forall u, same (fun '(r, next) => E (emit next) (fun y => u r (latent d (Some y))))).
Definition latent_model := ends_evenly /\ few_states /\
  exists right, decodable right /\ (pooled = true -> stationary (right O) /\ forall eta, right eta = right O).
End Model.
End Actors.

Section RaceAndBackups.
Import Algorithm.Race Algorithm.Backups Stochastic Actors.
Local Open Scope R_scope.

(* The episodes of `betting` are those of an actor that looks only at the level, so all three are in one model. *)
Definition actors_extend_policies : Prop := forall (told : setting) (hidden : world) g d u, bounded ->
  E (episode_of (fun past => act g d (length past))) u = E (episode g d) u.

(* Whatever the strategy and the class, and for every leader f: its lower bound is true, no policy of the class is worth
   more than the upper bound, and none is better than f by more than its gap.
   claims: race.near_best *)
Definition race_sound : Prop := forall (told : setting) (hidden : world) (delta : Q) T,
  bounded -> high_enough T -> 0 < delta ->
  throughout heat_episodes (race_round delta T) level_field (9 / 10 * delta) (fun c => forall f g, (f < N)%nat -> (g < N)%nat ->
    race_lower c f <= value_of (listed f) /\ value_of (listed g) <= class_upper c /\
    value_of (listed g) - value_of (listed f) <= class_gap c f).

(* Whatever the strategy, with levels pooled or not, both bounds of `backups` are true.
   claims: backups.optimism backups.lower backups.optimal *)
Definition backups_sound : Prop := forall (told : setting) (hidden : world) (given : decoding) (eps delta : Q) T first,
  bounded -> high_enough T -> eps <= 1 -> 0 < delta <= 1 -> latent_model ->
  throughout requested (enter eps delta T) (new_books first) (14 / 15 * delta) (fun c =>
    optimum <= optimum_at_most c /\ value_at_least c <= value_of (by_rules (best_rules c))).

(* The lower bound takes a third of delta, and assumes nothing of the decoders.
   claims: backups.lower *)
Definition backups_lower_bound : Prop := forall (told : setting) (hidden : world) (given : decoding) (eps delta : Q) T first,
  bounded -> high_enough T -> 0 < delta ->
  throughout requested (enter eps delta T) (new_books first) (delta / 3) (fun c => value_at_least c <= value_of (by_rules (best_rules c))).

(* The hypotheses of both hold in a world with two levels, a random start and random moves, in which listed policies differ
   in value. Episodes can end early, and of two decoders one is wrong. The levels may be pooled or not. *)
Definition race_and_backups_hypotheses_can_be_met : Prop := exists (told : setting) (hidden : world) T,
  (H = 2 /\ N = 4)%nat /\ bounded /\ high_enough T /\ value_of (listed 0) = 3 / 8 /\ value_of (listed 1) = 3 / 4 /\
  forall pool, exists given : decoding, pooled = pool /\ decoders = 2%nat /\ latent_model /\ ~ decodable (fun _ => O) /\
    exists s x, occurs 0 s x /\ states_of x = None.
End RaceAndBackups.
