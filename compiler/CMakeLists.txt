find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
ketseal_layer(compiler PUBLIC ketseal_oplog PRIVATE ${MPFR_LIBRARY} ${GMP_LIBRARY})
# GCC's generic tuning clears each syntax node with `rep stos`, which is slow to start. This adds no instruction set.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(ketseal_compiler PRIVATE -mtune=znver3)
endif()
