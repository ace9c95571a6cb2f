find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
ketseal_layer(compiler PUBLIC ketseal_oplog PRIVATE ${MPFR_LIBRARY} ${GMP_LIBRARY})
