file(GLOB common CONFIGURE_DEPENDS *.cpp *.h frames/* temper/*)
ketseal_library(engine "${common}" PUBLIC ketseal_certs)
add_subdirectory(cpu)
add_subdirectory(vulkan)

get_property(spirv GLOBAL PROPERTY KETSEAL_SPIRV_FILES)
get_property(spirv_targets GLOBAL PROPERTY KETSEAL_SPIRV_TARGETS)
file(GLOB_RECURSE covered CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/* ${PROJECT_SOURCE_DIR}/engine/*)
string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
set(toolchain "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS}")
string(APPEND toolchain " ${CMAKE_CXX_FLAGS_${build_type}} $<JOIN:$<TARGET_PROPERTY:ketseal_engine,COMPILE_OPTIONS>, >")
add_custom_command(
  OUTPUT build_ids.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DSPIRV=${spirv}" "-DTOOLCHAIN=${toolchain}"
          -DOUTPUT=build_ids.cpp -P ${PROJECT_SOURCE_DIR}/cmake/build_ids.cmake
  DEPENDS ${covered} ${spirv} ${spirv_targets} ${PROJECT_SOURCE_DIR}/cmake/build_ids.cmake
  VERBATIM)
target_sources(ketseal_engine PRIVATE build_ids.cpp)
