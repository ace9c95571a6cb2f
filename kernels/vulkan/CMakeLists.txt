find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
find_program(SPIRV_VAL spirv-val REQUIRED)
file(GLOB_RECURSE includes CONFIGURE_DEPENDS *.glsl interface.h)

# The mutants are compiled in the same way.
set(compile ${GLSLANG} --quiet --target-env vulkan1.1)
set(validate ${SPIRV_VAL} --target-env vulkan1.1)
set_property(GLOBAL PROPERTY KETSEAL_GLSL_COMPILE ${compile})
set_property(GLOBAL PROPERTY KETSEAL_SPIRV_VALIDATE ${validate})

# Compiles and validates the module that spirv.h calls k<name>. Further arguments go to glslang.
# Its twin keeps the names of its functions, by which the proof finds them.
function(ketseal_kernel name source)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  add_custom_command(
    OUTPUT ${module} ${module}.named
    COMMAND ${compile} ${ARGN} -g0 -o ${module} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    COMMAND ${compile} ${ARGN} -o ${module}.named ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    COMMAND ${validate} ${module}
    DEPENDS ${source} ${includes}
    VERBATIM)
  string(JOIN " " recipe ${name} ${source} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY KETSEAL_GLSL_MODULES ${recipe})
  set(modules ${modules} ${module} PARENT_SCOPE)
endfunction()

set(modules "")
foreach(width 32 64)
  ketseal_kernel(Gates${width} gates.comp -DWIDTH=${width})
  ketseal_kernel(Pairs${width} pairs.comp -DWIDTH=${width})
  ketseal_kernel(Sums${width} sums.comp -DWIDTH=${width})
endforeach()
ketseal_kernel(Hash hash.comp)
ketseal_kernel(Probe probe.comp)
include(frames/kernels.cmake)
include(temper/kernels.cmake)

add_custom_target(ketseal_spirv DEPENDS ${modules})
set_property(GLOBAL APPEND PROPERTY KETSEAL_SPIRV_FILES ${modules})
set_property(GLOBAL APPEND PROPERTY KETSEAL_SPIRV_TARGETS ketseal_spirv)

add_custom_command(
  OUTPUT spirv.cpp
  COMMAND ${CMAKE_COMMAND} "-DSPIRV=${modules}" -DOUTPUT=spirv.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${modules} ketseal_spirv embed.cmake
  VERBATIM)
ketseal_layer(vulkan_kernels PUBLIC ketseal_oplog)
target_sources(ketseal_vulkan_kernels PRIVATE spirv.cpp)
