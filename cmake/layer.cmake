if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Op-logs and bounds must have the same bits everywhere, so the C++ compiler may not fuse a*b + c.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers $<$<BOOL:${KETSEAL_WERROR}>:-Werror>)

# The library ketseal_<name>. The arguments after the sources say what it links.
function(ketseal_library name sources)
  add_library(ketseal_${name} STATIC ${sources})
  set_target_properties(ketseal_${name} PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME ${name})
  target_compile_features(ketseal_${name} PUBLIC cxx_std_20)
  target_include_directories(ketseal_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/ketseal>)
  target_link_libraries(ketseal_${name} ${ARGN})
  install(TARGETS ketseal_${name} EXPORT ketseal-targets)
endfunction()

# The same, from every source file in and below the current folder.
function(ketseal_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  ketseal_library(${name} "${sources}" ${ARGN})
endfunction()
