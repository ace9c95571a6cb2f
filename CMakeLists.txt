cmake_minimum_required(VERSION 3.22)
project(ketseal VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A quantum circuit engine whose results are exact integers")

option(KETSEAL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KETSEAL_PYTHON "Build the Python extension, which needs nanobind" OFF)
option(KETSEAL_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/layer.cmake)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(support)
add_subdirectory(oplog)
add_subdirectory(certs)
add_subdirectory(verifier)
add_subdirectory(compiler)
add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(mutants)
add_subdirectory(proof)
add_subdirectory(conformance)
add_subdirectory(api)
add_subdirectory(cli)
add_subdirectory(mpi)
add_subdirectory(bench)
include(cmake/install.cmake)
include(cmake/packaging.cmake)

if(KETSEAL_PYTHON)
  add_subdirectory(python)
endif()

if(KETSEAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
