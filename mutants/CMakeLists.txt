find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

get_property(compile GLOBAL PROPERTY KETSEAL_GLSL_COMPILE)
get_property(validate GLOBAL PROPERTY KETSEAL_SPIRV_VALIDATE)
file(GLOB glsl CONFIGURE_DEPENDS ../kernels/vulkan/*.comp ../kernels/vulkan/*.glsl ../kernels/vulkan/interface.h)
add_custom_command(
  OUTPUT vulkan_table.cpp
  COMMAND Python3::Interpreter -B ${here}/derive_vulkan.py ${CMAKE_CURRENT_BINARY_DIR} "${compile}" "${validate}"
  DEPENDS derive_vulkan.py faults.py vulkan.toml ${glsl}
  VERBATIM)

ketseal_layer(mutants PUBLIC ketseal_cpu ketseal_vulkan)
target_sources(ketseal_mutants PRIVATE vulkan_table.cpp)
