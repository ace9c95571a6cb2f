# A project of its own, since it needs Clang and only the layers that read files. ./run builds it.
cmake_minimum_required(VERSION 3.22)
project(ketseal_fuzz LANGUAGES CXX)
cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)

set(CMAKE_BUILD_TYPE Fuzz)
include(GNUInstallDirs)
include(${PROJECT_SOURCE_DIR}/cmake/layer.cmake)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

# With the real limits on expansion, the fuzzer would spend its time in a few long loops, and seldom see a refusal.
set(limits compiler/qasm/limits.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${limits})
file(READ ${PROJECT_SOURCE_DIR}/${limits} text)
string(REGEX REPLACE "(kMaxInstructions|kMaxModifiedGates|kMaxUnrolledWhileTrips) = [^;]+" "\\1 = 2000" text "${text}")
string(REGEX REPLACE "(kMaxSteps|kMaxVariableBits) = [^;]+" "\\1 = 100000" text "${text}")
file(CONFIGURE OUTPUT lowered/${limits} CONTENT "${text}" @ONLY)
include_directories(BEFORE ${CMAKE_CURRENT_BINARY_DIR}/lowered)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
foreach(layer support oplog certs compiler)
  add_subdirectory(${PROJECT_SOURCE_DIR}/${layer} ${layer} EXCLUDE_FROM_ALL)
endforeach()

add_executable(fuzz targets.cpp)
target_link_libraries(fuzz PRIVATE ketseal_certs ketseal_compiler)
