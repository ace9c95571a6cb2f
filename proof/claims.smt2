(define-fun low ((x Wide)) Word ((_ extract 31 0) x))
(define-fun high ((x Wide)) Word ((_ extract 63 32) x))
(define-fun signed ((x Word)) Wide ((_ sign_extend 32) x))
(define-fun unsigned ((x Word)) Wide ((_ zero_extend 32) x))
(define-fun low-half ((x Word)) Word (bvand x #x0000ffff))
(define-fun high-half ((x Word)) Word (bvlshr x #x00000010))
(define-fun times-2^16 ((x Wide)) Wide (bvmul #x0000000000010000 x))
(define-fun times-2^32 ((x Wide)) Wide (bvmul #x0000000100000000 x))
(define-fun less-2^32 ((x Wide)) Wide (bvsub x #x0000000100000000))

; The arithmetic of the specification. The sum has 65 bits, so it cannot wrap.
(define-fun product ((a Word) (b Word)) Wide (mul64 (signed a) (signed b)))
(define-fun rounded-product ((a Word) (b Word)) Wide
  ((_ extract 63 0) (bvashr (bvadd ((_ sign_extend 1) (product a b)) (_ bv536870912 65)) (_ bv30 65))))

; Lemma: a product of two halves fits a word.
(define-fun halves-fit ((x Word) (y Word)) Bool
  (= (unsigned (mul32 (low-half x) (low-half y))) (mul64 (unsigned (low-half x)) (unsigned (low-half y)))))

; Lemma: a product is the sum of four partial products.
(define-fun distributes ((x0 Wide) (x1 Wide) (y0 Wide) (y1 Wide)) Bool
  (= (mul64 (bvadd x0 (times-2^16 x1)) (bvadd y0 (times-2^16 y1)))
     (bvadd (mul64 x0 y0) (times-2^16 (mul64 x0 y1)) (times-2^16 (mul64 x1 y0)) (times-2^32 (mul64 x1 y1)))))

; Lemmas: what a product loses when a factor is read as negative.
(define-fun left-sign ((x Wide) (y Wide)) Bool (= (mul64 (less-2^32 x) y) (bvsub (mul64 x y) (times-2^32 y))))
(define-fun right-sign ((x Wide) (y Wide)) Bool (= (mul64 x (less-2^32 y)) (bvsub (mul64 x y) (times-2^32 x))))

; Lemma: there is room to add a half.
(define-fun has-room ((a Word) (b Word)) Bool (bvsle (product a b) #x4000000000000000))

; All that a theorem knows of multiplication.
(define-fun lemmas ((a Word) (b Word)) Bool
  (and (halves-fit a b)
       (halves-fit a (high-half b))
       (halves-fit (high-half a) b)
       (halves-fit (high-half a) (high-half b))
       (distributes (unsigned (low-half a)) (unsigned (high-half a)) (unsigned (low-half b)) (unsigned (high-half b)))
       (left-sign (unsigned a) (signed b))
       (right-sign (unsigned a) (unsigned b))
       (has-room a b)))
