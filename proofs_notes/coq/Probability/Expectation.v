(* The algebra of expectations, and which outcomes are possible. *)
From Coq Require Export Lra Lia Psatz Classical.
From Lsvee Require Export Probability.Distribution.

Lemma indicator_cases P : (P /\ indicator P = 1) \/ (~ P /\ indicator P = 0).
Proof. unfold indicator; destruct ClassicalDedekindReals.sig_not_dec; [left|right]; split; auto; now apply NNPP. Qed.
Ltac indicators := repeat match goal with |- context [indicator ?P] =>
  let e := fresh in destruct (indicator_cases P) as [[? e]|[? e]]; rewrite e; clear e end.

Lemma E_ext {A} (d : distribution A) f g : (forall a, f a = g a) -> E d f = E d g.
Proof. intros H; induction d as [|[w a] d IH]; simpl; congruence. Qed.
Lemma E_plus {A} (d : distribution A) f g : E d (fun a => f a + g a) = E d f + E d g.
Proof. induction d as [|[w a] d IH]; simpl; lra. Qed.
Lemma E_mult {A} (d : distribution A) c f : E d (fun a => c * f a) = c * E d f.
Proof. induction d as [|[w a] d IH]; simpl; [|rewrite IH]; ring. Qed.
Lemma E_const {A} (d : distribution A) c : proper d -> E d (fun _ => c) = c.
Proof. intros [_ H]. rewrite (E_ext d _ (fun _ => c * 1)), E_mult, H; intros; ring. Qed.
Lemma E_affine {A} (d : distribution A) b c f : proper d -> E d (fun a => b + c * f a) = b + c * E d f.
Proof. intros; now rewrite E_plus, E_mult, E_const. Qed.
Lemma E_mono {A} (d : distribution A) f g : proper d -> (forall a, possible d a -> f a <= g a) -> E d f <= E d g.
Proof.
  intros [N _]; induction d as [|[w a] d IH]; simpl; intros H; [lra|].
  apply Rplus_le_compat.
  - destruct (N w a (or_introl eq_refl)) as [P| <-]; [|lra].
    apply Rmult_le_compat_l; [lra|]. apply H; exists w; simpl; auto.
  - apply IH; [intros v b ?; apply (N v b); now right|].
    intros b (v & ? & ?); apply H; exists v; simpl; auto.
Qed.
Lemma E_le {A} (d : distribution A) f c : proper d -> (forall a, possible d a -> f a <= c) -> E d f <= c.
Proof. intros O H; rewrite <- (E_const d c O); now apply E_mono. Qed.
Lemma E_ge {A} (d : distribution A) f c : proper d -> (forall a, possible d a -> c <= f a) -> c <= E d f.
Proof. intros O H; rewrite <- (E_const d c O); now apply E_mono. Qed.
Lemma E_ret {A} (a : A) f : E (ret a) f = f a.
Proof. simpl; ring. Qed.
Lemma E_app {A} (d e : distribution A) f : E (d ++ e) f = E d f + E e f.
Proof. induction d as [|[w a] d IH]; simpl; lra. Qed.
Lemma E_scale {A} (d : distribution A) c f : E (scale c d) f = c * E d f.
Proof. induction d as [|[w a] d IH]; simpl; [|rewrite IH]; ring. Qed.
Lemma E_bind {A B} (d : distribution A) (k : A -> distribution B) f : E (bind d k) f = E d (fun a => E (k a) f).
Proof. induction d as [|[w a] d IH]; simpl; [easy|]. now rewrite E_app, E_scale, IH. Qed.
Lemma proper_ret {A} (a : A) : proper (ret a).
Proof. split; [intros w b [[= <- _]|[]]|simpl]; lra. Qed.
Lemma proper_bind {A B} (d : distribution A) (k : A -> distribution B) : proper d -> (forall a, proper (k a)) -> proper (bind d k).
Proof.
  intros O K; split.
  - intros w b ([v a] & I & ([u c] & [= <- <-] & J)%in_map_iff)%in_flat_map.
    apply Rmult_le_pos; [exact (proj1 O _ _ I)|exact (proj1 (K a) _ _ J)].
  - rewrite E_bind, (E_ext d _ (fun _ => 1)); [apply O|apply K].
Qed.

Lemma E_ext_possible {A} (d : distribution A) f g : proper d -> (forall a, possible d a -> f a = g a) -> E d f = E d g.
Proof. intros O H; apply Rle_antisym; apply E_mono; auto; intros; rewrite H; auto; lra. Qed.
Lemma possible_ret {A} (a b : A) : possible (ret a) b -> a = b.
Proof. now intros (w & [[= _ <-]|[]] & _). Qed.
Lemma possible_bind {A B} (d : distribution A) (k : A -> distribution B) b :
  proper d -> possible (bind d k) b -> exists a, possible d a /\ possible (k a) b.
Proof.
  intros O (w & ([v a] & I & ([u c] & [= <- <-] & J)%in_map_iff)%in_flat_map & P).
  destruct (proj1 O _ _ I) as [V| <-]; [|lra]. exists a; split; [exists v|exists u]; split; auto; nra.
Qed.
Lemma E_minus {A} (d : distribution A) f g : E d (fun a => f a - g a) = E d f - E d g.
Proof. induction d as [|[w a] d IH]; simpl; lra. Qed.
Lemma proper_iid {X} (d : distribution X) : proper d -> forall n, proper (iid d n).
Proof. induction n; simpl; auto using proper_ret, proper_bind. Qed.
Global Hint Resolve proper_ret proper_bind proper_iid : core.
Lemma possible_iid {X} (d : distribution X) n : proper d -> forall l, possible (iid d n) l -> length l = n /\ Forall (possible d) l.
Proof.
  intros O; induction n as [|n IH]; cbn [iid]; intros l S; [apply possible_ret in S as <-; auto|].
  apply possible_bind in S as (x & Sx & S); auto. apply possible_bind in S as (l' & [<- ?]%IH & <-%possible_ret); auto.
Qed.

(* Sums and means over a sample. *)
Fixpoint sum_over {X} (f : X -> R) (l : list X) := match l with [] => 0 | x :: l => f x + sum_over f l end.
Definition mean {X} (f : X -> R) n l := sum_over f l / INR n.
Lemma sum_over_ext {X} (f g : X -> R) l : (forall x, f x = g x) -> sum_over f l = sum_over g l.
Proof. intros Same; induction l; simpl; congruence. Qed.
Lemma sum_over_minus {X} (f g : X -> R) l : sum_over (fun x => f x - g x) l = sum_over f l - sum_over g l.
Proof. induction l; simpl; lra. Qed.
Lemma sum_over_range {X} (u : X -> R) l : (forall x, 0 <= u x <= 1) -> 0 <= sum_over u l <= INR (length l).
Proof. intros U; induction l as [|x l]; cbn [sum_over length]; [simpl|rewrite S_INR; specialize (U x)]; lra. Qed.
Lemma sum_over_In {X} (u : X -> R) l a : (forall x, 0 <= u x) -> 0 <= sum_over u l /\ (In a l -> u a <= sum_over u l).
Proof.
  intros U; induction l as [|x l [P IH]]; simpl; [split; [lra|easy]|]. specialize (U x).
  split; [|intros [->|?%IH]]; lra.
Qed.

Lemma E_uniform n u : (0 < n)%nat -> INR n * E (uniform n) u = sum_over u (seq 0 n).
Proof.
  intros Pos%lt_0_INR. unfold uniform; induction (seq 0 n) as [|a l IH]; cbn [map E sum_over]; [ring|].
  rewrite <- IH; field; lra.
Qed.
Lemma proper_uniform n : (0 < n)%nat -> proper (uniform n).
Proof.
  intros Pos; pose proof (lt_0_INR _ Pos); split.
  - intros w a (b & [= <- _] & _)%in_map_iff. left; now apply Rinv_0_lt_compat.
  - apply Rmult_eq_reg_l with (INR n); [|lra]. rewrite E_uniform by auto. rewrite <- (seq_length n 0) at 2.
    induction (seq 0 n); cbn [sum_over length]; [simpl|rewrite S_INR]; lra.
Qed.
Lemma possible_uniform n a : possible (uniform n) a -> (a < n)%nat.
Proof. intros (w & (b & [= _ <-] & I%in_seq)%in_map_iff & _); lia. Qed.
Global Hint Resolve proper_uniform : core.
