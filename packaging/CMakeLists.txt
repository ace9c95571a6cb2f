# A program's man page and completions come from its own main() and commands. Compiled again here, main() calls
# describe.cpp where it would call the parser.
add_library(describe OBJECT describe.cpp)
target_link_libraries(describe PUBLIC cli_common)
target_compile_definitions(describe PUBLIC run_program=describe_program)

# Further arguments go to install().
function(describe_program name main)
  add_executable(describe-${name} ${PROJECT_SOURCE_DIR}/${main}
                                  "$<FILTER:$<TARGET_OBJECTS:${name}>,EXCLUDE,main.cpp>")
  get_target_property(libraries ${name} LINK_LIBRARIES)
  target_link_libraries(describe-${name} PRIVATE describe ${libraries})
  add_custom_command(OUTPUT ${name}.1.gz ${name}.bash COMMAND describe-${name} COMMAND gzip -9nf ${name}.1
                     DEPENDS describe-${name} VERBATIM)
  add_custom_target(${name}-manual ALL DEPENDS ${name}.1.gz)
  add_dependencies(programs ${name}-manual)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 ${ARGN})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.bash
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${name} ${ARGN})
endfunction()

describe_program(ketseal cli/ketseal_main.cpp)
describe_program(ketseal-verify cli/verify_main.cpp)
if(KETSEAL_MPI)
  describe_program(ketseal-mpi packaging/mpi_main.cpp COMPONENT mpi EXCLUDE_FROM_ALL)
  target_sources(describe-ketseal-mpi PRIVATE "$<FILTER:$<TARGET_OBJECTS:ketseal>,EXCLUDE,main.cpp>")
endif()
