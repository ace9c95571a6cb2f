find_package(hwy REQUIRED)
ketseal_layer(cpu_kernels PUBLIC ketseal_oplog PRIVATE hwy::hwy)
