# Only Highway's headers are used: loading its library calibrates a timer, which takes longer than a small run.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
ketseal_layer(cpu_kernels PUBLIC ketseal_oplog)
target_include_directories(ketseal_cpu_kernels SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_compile_definitions(ketseal_cpu_kernels PRIVATE HWY_IS_DEBUG_BUILD=0)
