add_executable(scalar_loop EXCLUDE_FROM_ALL scalar_loop.cpp)
target_link_libraries(scalar_loop PRIVATE ketseal_certs)
target_compile_options(scalar_loop PRIVATE -fno-tree-vectorize)
