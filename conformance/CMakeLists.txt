# What the suite's digest covers.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${root} ${root}/specs/vectors/*.jsonl ${root}/conformance/*.h
     ${root}/conformance/*.cpp ${root}/mutants/*.toml ${root}/oplog/random_oplog.cpp
     ${root}/oplog/*/random_oplog.cpp)
list(TRANSFORM names PREPEND ${root}/ OUTPUT_VARIABLE paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DNAMES=${names}" -DOUTPUT=embedded.cpp -P ${root}/conformance/embed.cmake
  DEPENDS embed.cmake ${paths}
  VERBATIM)

ketseal_layer(conformance PUBLIC ketseal_compiler ketseal_mutants ketseal_proof ketseal_verifier)
target_sources(ketseal_conformance PRIVATE embedded.cpp)
