(* The adaptive schedule given as numbers, and a test of whether they meet its theorem's hypotheses. Definitions only. *)
From Coq Require Import String.
From Lsvee Require Export Algorithm.Adaptive Algorithm.TightNumbers.

(* A run lists the radius that it took for each share of delta and sample size, and the margin for each share,
   size and radius at the children. *)
Record step_numbers := {
  first_episodes : positive; budget_episodes : positive;
  listed_radii : list (Q * positive * Q); listed_margins : list (Q * positive * Q * Q) }.

Section Adaptive.
Context {told : setting}.

(* What is not listed gets a value that is safe and of no use. So a run whose shares are not those of
   [certified_search] parts from it. *)
Definition listed_radius (w : step_numbers) (share : Q) (n : positive) : Q :=
  match find (fun '(d, m, _) => if Pos.eqb m n then Qeq_bool d share else false) (listed_radii w) with
  | Some (_, _, phi) => phi
  | None => 1 + 2 * whole N / share
  end.
Definition listed_margin (w : step_numbers) (share : Q) (n : positive) (phi : Q) : Q :=
  match find (fun '(d, m, r, _) => if Pos.eqb m n then Qeq_bool d share && Qeq_bool r phi else false) (listed_margins w) with
  | Some (_, _, _, margin) => margin
  | None => 2 * phi * phi + 2 * whole N / share
  end.
Definition adaptive_of (eps : Q) (v : numbers) (w : step_numbers) : adaptive_schedule := {|
  first_size := first_episodes w; certificate_budget := budget_episodes w; fallback := tight_of eps v;
  radius := listed_radius w; step_margin share n phi := at_most (listed_margin w share n phi) |}.

Definition radius_fits '((share, n, phi) : Q * positive * Q) : bool :=
  Qle_bool 0 phi && ln_at_most n (2 * whole N / share) (2 * (Zpos n # 1) * phi * phi).
Definition margin_fits '((share, n, phi, margin) : Q * positive * Q * Q) : bool :=
  ln_at_most n (2 * whole N / share) ((margin - 2 * phi * phi) * (Zpos n # 1)).
Definition adaptive_checks (eps delta : Q) (v : numbers) (w : step_numbers) : checks :=
  [("radius", forallb radius_fits (listed_radii w)); ("margin", forallb margin_fits (listed_margins w));
   ("certificate_budget", Z.leb (Zpos (budget_episodes w)) (episode_count v))]%string
  ++ under "fallback: " (tight_checks eps (delta / 2) v).
End Adaptive.
