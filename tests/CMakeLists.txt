find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB common CONFIGURE_DEPENDS common/*.cpp)
add_library(test_common STATIC ${common})
target_link_libraries(test_common PUBLIC doctest::doctest rapidcheck ketseal_oplog)
target_compile_definitions(test_common PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                              KETSEAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The doctest program test_<name>, from the folder of that name.
function(ketseal_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(sources)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE test_common ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
  endif()
endfunction()

ketseal_suite(support)
ketseal_suite(oplog)
ketseal_suite(certs ketseal_certs)
ketseal_suite(verifier ketseal_verifier)
ketseal_suite(qasm ketseal_compiler)
ketseal_suite(compiler ketseal_compiler ketseal_engine ketseal_verifier)
ketseal_suite(engine ketseal_cpu ketseal_verifier)
ketseal_suite(vulkan ketseal_vulkan ketseal_verifier)
ketseal_suite(api ketseal_api)
ketseal_suite(mutants ketseal_conformance)
ketseal_suite(conformance ketseal_api)
ketseal_suite(faults ketseal_api)
ketseal_suite(frames ketseal_cpu ketseal_vulkan ketseal_verifier)
ketseal_suite(stim ketseal_compiler)
ketseal_suite(temper ketseal_api)

# Vulkan drivers keep memory until the process ends.
set_tests_properties(vulkan frames temper PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

# The loader skips a layer that it cannot find, so its log must show that this one was in place.
add_test(NAME vulkan_validated COMMAND test_vulkan)
set_tests_properties(
  vulkan_validated
  PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/vulkan # For its vk_layer_settings.txt.
             ENVIRONMENT "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LOADER_DEBUG=layer"
             PASS_REGULAR_EXPRESSION "Insert instance layer \"?VK_LAYER_KHRONOS_validation"
             FAIL_REGULAR_EXPRESSION "Validation (Error|Warning);Status: FAILURE")
