(define-fun low ((x Wide)) Word ((_ extract 31 0) x))
(define-fun high ((x Wide)) Word ((_ extract 63 32) x))
(define-fun signed ((x Word)) Wide ((_ sign_extend 32) x))
(define-fun unsigned ((x Word)) Wide ((_ zero_extend 32) x))
(define-fun low-half ((x Word)) Word (bvand x #x0000ffff))
(define-fun high-half ((x Word)) Word (bvlshr x #x00000010))

; What the specification asks for.
(define-fun product ((a Word) (b Word)) Wide (mul64 (signed a) (signed b)))
(define-fun rounded-product ((a Word) (b Word)) Wide (bvashr (bvadd (product a b) (_ bv536870912 64)) (_ bv30 64)))

; Long multiplication, in digits of 16 bits.
(define-fun base () Wide (_ bv65536 64))
(define-fun join ((x0 Wide) (x1 Wide)) Wide (bvadd x0 (bvshl x1 (_ bv16 64))))
(define-fun columns ((p00 Word) (p01 Word) (p10 Word) (p11 Word)) Wide
  (let ((middle (bvadd (high-half p00) (low-half p01) (low-half p10))))
    (concat (bvadd p11 (high-half p01) (high-half p10) (high-half middle))
            (bvor (bvshl middle #x00000010) (low-half p00)))))
(define-fun long-product ((a Word) (b Word)) Wide
  (columns (mul32 (low-half a) (low-half b)) (mul32 (low-half a) (high-half b))
           (mul32 (high-half a) (low-half b)) (mul32 (high-half a) (high-half b))))
(define-fun if-negative ((x Word) (y Word)) Word (ite (bvslt x #x00000000) y #x00000000))
(define-fun less-high ((x Wide) (y Word)) Wide (concat (bvsub (high x) y) (low x)))
(define-fun with-signs ((p Wide) (a Word) (b Word)) Wide (less-high (less-high p (if-negative a b)) (if-negative b a)))

; The lemmas.
(define-fun commutes ((x Wide) (y Wide)) Bool (= (mul64 x y) (mul64 y x)))
(define-fun associates ((x Wide) (y Wide) (z Wide)) Bool (= (mul64 (mul64 x y) z) (mul64 x (mul64 y z))))
(define-fun distributes ((x Wide) (y Wide) (z Wide)) Bool (= (mul64 (bvadd x y) z) (bvadd (mul64 x z) (mul64 y z))))
(define-fun shifts ((x Wide)) Bool (= (mul64 base x) (bvshl x (_ bv16 64))))
(define-fun halves-fit ((x Word) (y Word)) Bool
  (= (unsigned (mul32 (low-half x) (low-half y))) (mul64 (unsigned (low-half x)) (unsigned (low-half y)))))
(define-fun borrows ((x Wide) (y Wide)) Bool
  (= (mul64 (bvsub x #x0000000100000000) y) (bvsub (mul64 x y) (bvmul #x0000000100000000 y))))
(define-fun splits ((x Word) (y Wide)) Bool
  (= (mul64 (unsigned x) y) (mul64 y (unsigned x))
     (join (mul64 y (unsigned (low-half x))) (mul64 y (unsigned (high-half x))))))
(define-fun carries ((p00 Word) (p01 Word) (p10 Word) (p11 Word)) Bool
  (= (join (join (unsigned p00) (unsigned p01)) (join (unsigned p10) (unsigned p11))) (columns p00 p01 p10 p11)))
(define-fun long-product-is-right ((a Word) (b Word)) Bool (= (mul64 (unsigned a) (unsigned b)) (long-product a b)))
(define-fun one-sign ((x Word) (y Wide)) Bool
  (= (mul64 (signed x) y) (mul64 y (signed x)) (less-high (mul64 y (unsigned x)) (if-negative x (low y)))))
(define-fun four-products ((a Word) (b Word)) Bool (= (product a b) (with-signs (long-product a b) a b)))
