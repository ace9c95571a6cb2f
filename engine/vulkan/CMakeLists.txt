# volk finds the Vulkan loader at run time, so that the programs also start on a machine without one.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(VOLK_INCLUDE_DIR volk.c REQUIRED)

ketseal_layer(vulkan PUBLIC ketseal_engine PRIVATE ketseal_vulkan_kernels ${CMAKE_DL_LIBS})
target_include_directories(ketseal_vulkan SYSTEM PUBLIC "$<BUILD_INTERFACE:${VULKAN_INCLUDE_DIR};${VOLK_INCLUDE_DIR}>")
target_sources(ketseal_vulkan PRIVATE ${VOLK_INCLUDE_DIR}/volk.c)
set_source_files_properties(${VOLK_INCLUDE_DIR}/volk.c PROPERTIES COMPILE_OPTIONS -w)
