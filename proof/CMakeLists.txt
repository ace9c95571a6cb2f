# The build only writes the queries. The tests give them to the solvers.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(SPIRV_DIS spirv-dis REQUIRED)

get_property(spirv GLOBAL PROPERTY KETSEAL_SPIRV_FILES)
get_property(spirv_targets GLOBAL PROPERTY KETSEAL_SPIRV_TARGETS)
add_custom_command(
  OUTPUT digest.cpp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/queries.py ${CMAKE_CURRENT_BINARY_DIR} ${SPIRV_DIS} ${spirv}
  DEPENDS queries.py translate.py claims.smt2 lemmas.toml range.smt2 ${spirv} ${spirv_targets}
  VERBATIM)

ketseal_layer(proof)
target_sources(ketseal_proof PRIVATE digest.cpp)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/queries/ DESTINATION ${CMAKE_INSTALL_DATADIR}/ketseal/proof)
