find_package(CLI11 REQUIRED)

# What both programs share links neither the engine nor the compiler.
add_library(cli_common STATIC command_line.cpp options.cpp output.cpp reports.cpp verify_command.cpp)
target_link_libraries(cli_common PUBLIC ketseal_api_verify PRIVATE CLI11::CLI11)

add_executable(ketseal ketseal_main.cpp compile_command.cpp devices_command.cpp engine_options.cpp keygen_command.cpp
                       run_command.cpp run_report.cpp)
target_link_libraries(ketseal PRIVATE cli_common ketseal_api)

add_executable(ketseal-verify verify_main.cpp)
target_link_libraries(ketseal-verify PRIVATE cli_common)

set_target_properties(ketseal ketseal-verify PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_target(programs DEPENDS ketseal ketseal-verify)
install(TARGETS ketseal ketseal-verify)
