find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

get_property(compile GLOBAL PROPERTY KETSEAL_GLSL_COMPILE)
get_property(validate GLOBAL PROPERTY KETSEAL_SPIRV_VALIDATE)
get_property(modules GLOBAL PROPERTY KETSEAL_GLSL_MODULES)
file(GLOB_RECURSE glsl CONFIGURE_DEPENDS ../kernels/vulkan/*.comp ../kernels/vulkan/*.glsl ../kernels/vulkan/interface.h)
add_custom_command(
  OUTPUT vulkan_table.cpp
  COMMAND Python3::Interpreter -B ${here}/derive_vulkan.py ${CMAKE_CURRENT_BINARY_DIR} "${compile}" "${validate}"
          ${modules}
  DEPENDS derive_vulkan.py faults.py vulkan.toml ${glsl}
  VERBATIM)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ../kernels/cpu/kernels.cpp ../kernels/cpu/kinds.h ../kernels/cpu/*-inl.h)
list(TRANSFORM kernels REPLACE ".*/kernels/cpu/" faulty/ OUTPUT_VARIABLE copies)
add_custom_command(
  OUTPUT ${copies} faulty/faults.inc
  COMMAND Python3::Interpreter -B ${here}/derive_cpu.py ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS derive_cpu.py faults.py cpu.toml ${kernels}
  VERBATIM)
# The copy is made to compile quickly. The sanitizers see the original.
set_source_files_properties(${copies} PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-sanitize=all")

ketseal_layer(mutants PUBLIC ketseal_cpu ketseal_vulkan)
target_sources(ketseal_mutants PRIVATE vulkan_table.cpp ${copies} faulty/faults.inc)
target_include_directories(ketseal_mutants PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(ketseal_mutants SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_compile_definitions(ketseal_mutants PRIVATE HWY_IS_DEBUG_BUILD=0)
