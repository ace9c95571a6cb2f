# The part that an auditor needs links neither the engine nor the compiler.
set(checking_sources audit.cpp bounds.cpp inspect.cpp outputs.cpp verify.cpp version.cpp)
ketseal_library(api_verify "${checking_sources}" PUBLIC ketseal_verifier)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS KETSEAL_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
list(REMOVE_ITEM sources ${checking_sources})
ketseal_library(api "${sources}" PUBLIC ketseal_api_verify ketseal_compiler ketseal_conformance ketseal_cpu ketseal_vulkan)
set_target_properties(ketseal_api PROPERTIES EXPORT_NAME ketseal)
add_library(ketseal::ketseal ALIAS ketseal_api)

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/compiler/* ${PROJECT_SOURCE_DIR}/oplog/*)
add_custom_command(
  OUTPUT compiler_release.cpp
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${compiler_sources}" -DVERSION=${PROJECT_VERSION} -DOUTPUT=compiler_release.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/compiler_release.cmake
  DEPENDS ${compiler_sources} ${PROJECT_SOURCE_DIR}/cmake/compiler_release.cmake
  VERBATIM)
target_sources(ketseal_api PRIVATE compiler_release.cpp)
