; unsat: a product of two 32-bit integers, with or without 2^29 added, fits 64 bits. So nothing wraps in the 64-bit
; `product` and `rounded-product` of the other queries, and they are the integers of the specification.
(set-logic QF_NRA)
(declare-const a Real)
(declare-const b Real)
(assert (<= (- 2147483648) a 2147483647))
(assert (<= (- 2147483648) b 2147483647))
(assert (not (<= (- 9223372036854775808) (* a b) (+ (* a b) 536870912) 9223372036854775807)))
(check-sat)
