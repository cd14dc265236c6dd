(* Running a program on a recorded run: each request must be the next one recorded. Definitions only. *)
From Coq Require Export Uint63.
From Coq Require Import FMapPositive.
From Lsvee Require Export Algorithm.Program.

(* For a rollout, [p] is empty. For the others, [f] and [keep] are 0. *)
Inductive kind := observe | explore | explore_unevenly | rollout.
Record request := ask { what : kind; alive_then : survivors; at_path : path; episodes : Z; by_policy : nat; kept : nat }.
Inductive answer :=
| observations (sample : counts observation)
| transitions (sample : counts transition)
| returns (total : Q) (paths : list path).

(* How the program ends, or the request on which it leaves the record. *)
Inductive ending (A : Type) := returned (result : A) | stopped (F : survivors) | asks_for (next : request).
Arguments returned {A}. Arguments stopped {A}. Arguments asks_for {A}.

Definition same_request (a b : request) : {a = b} + {a <> b}.
Proof. repeat decide equality. Defined.
Definition request_of {A} (m : program A) : ending A :=
  match m with
  | Return result => returned result
  | Stop F => stopped F
  | Observe F p n _ => asks_for (ask observe F p (Zpos n) 0 0)
  | Explore F p n _ => asks_for (ask explore F p (Zpos n) 0 0)
  | Rollout F f n keep _ => asks_for (ask rollout F [] (Zpos n) f keep)
  end.
Definition answered {A} (m : program A) (asked : request) (given : answer) : option (program A) :=
  match request_of m with
  | asks_for wanted =>
      if same_request wanted asked then
        match m, given with
        | Observe _ _ _ go_on, observations sample => Some (go_on sample)
        | Explore _ _ _ go_on, transitions sample => Some (go_on sample)
        | Rollout _ _ _ _ go_on, returns total paths => Some (go_on total paths)
        | _, _ => None
        end
      else None
  | _ => None
  end.
(* How many requests agreed, and what the program did next. *)
Fixpoint replay {A} (m : program A) (record : list (request * answer)) (agreed : Z) : Z * ending A :=
  match record with
  | (asked, given) :: rest =>
      match answered m asked given with Some next => replay next rest (agreed + 1) | None => (agreed, request_of m) end
  | [] => (agreed, request_of m)
  end.

(* Coq reads machine integers fastest, so a record is written in them. A number is its digits in base 2^61,
   the least first, each doubled, plus 1 if another digit follows. *)
Fixpoint decode (words : list int) : list Z :=
  match words with
  | [] => []
  | word :: rest =>
      let digit := to_Z (word >> 1) in
      match is_even word, decode rest with
      | false, high :: others => (digit + Z.shiftl high 61)%Z :: others
      | _, others => digit :: others
      end
  end.
Definition naturals (words : list int) : list nat := map Z.to_nat (decode words).
Definition rationals (denominator : positive) (words : list int) : list Q := map (fun n => n # denominator) (decode words).
Definition lookup {X} (default : X) (items : list X) : Z -> X :=
  let (table, _) := fold_left (fun '(table, i) x => (PositiveMap.add i x table, Pos.succ i)) items (PositiveMap.empty X, 1%positive) in
  fun i => match PositiveMap.find (Z.to_pos (i + 1)) table with Some x => x | None => default end.
(* Alternately an outcome's number and its count. *)
Fixpoint counted {X} (outcome : Z -> X) (numbers : list Z) : counts X :=
  match numbers with i :: count :: rest => (outcome i, Z.to_pos count) :: counted outcome rest | _ => [] end.
(* Row x lists f(x, a) for each f and then each of the K actions. *)
Fixpoint pieces {X} (K most : nat) (row : list X) : list (list X) :=
  match most, row with S most, _ :: _ => firstn K row :: pieces K most (skipn K row) | _, _ => [] end.
Definition class_of (K : nat) (rows : list (list Q)) : nat -> regressor :=
  let row := lookup [] (map (fun row => pieces K (length row) row) rows) in
  fun f x a => nth a (nth f (row (Z.of_N x)) []) 0%Q.

(* A request with its answer. The words begin with the survivors' number and n. Then come f and keep for a
   rollout, and for the others the length of the path, the path, and the sample. *)
Inductive entry :=
| observed (words : list int)
| explored (uniform : bool) (words : list int)
| rolled_out (total : Q) (paths : list (list int)) (words : list int).
Definition read (alive : Z -> survivors) (outcome : Z -> transition) (written : entry) : request * answer :=
  let numbers := decode (match written with observed w | explored _ w | rolled_out _ _ w => w end) in
  let number i := nth i numbers 0%Z in let steps := Z.to_nat (number 2%nat) in let rest := skipn 3 numbers in
  let F := alive (number 0%nat) in let n := number 1%nat in
  let sampled kind := ask kind F (map Z.to_nat (firstn steps rest)) n 0 0 in
  match written with
  | observed _ => (sampled observe, observations (counted Z.to_N (skipn steps rest)))
  | explored uniform _ =>
      (sampled (if uniform then explore else explore_unevenly), transitions (counted outcome (skipn steps rest)))
  | rolled_out total paths _ =>
      (ask rollout F [] n (Z.to_nat (number 2%nat)) (Z.to_nat (number 3%nat)), returns total (map naturals paths))
  end.

(* The recorded choices f, x, a where a is not the action of f's policy, each with that action. *)
Fixpoint wrong_choices {told : setting} (choices : list Z) : list (list Z) :=
  match choices with
  | f :: x :: a :: rest =>
      let right := Z.of_nat (greedy K (class (Z.to_nat f)) (Z.to_N x)) in
      if Z.eqb a right then wrong_choices rest else [f; x; a; right] :: wrong_choices rest
  | _ => []
  end.

(* The outcome of a replay as rows of numbers: the requests agreed, and what came next; survivors; a path. *)
Definition report (outcome : Z * ending (nat * survivors)) : list (list Z) :=
  let (agreed, next) := outcome in let numbers := map Z.of_nat in
  match next with
  | returned (f, F) => [[agreed; 0; Z.of_nat f]; numbers F]
  | stopped F => [[agreed; 1]; numbers F]
  | asks_for (ask what F p n f keep) =>
      let code := match what with observe => 2 | rollout => 4 | _ => 3 end in
      [[agreed; code; n; Z.of_nat f; Z.of_nat keep]; numbers F; numbers p]
  end%Z.
