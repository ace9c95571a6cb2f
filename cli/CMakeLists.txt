find_package(CLI11 REQUIRED)

# What both programs share links neither the engine nor the compiler.
set(common audit_command.cpp audit_html.cpp audit_report.cpp command_line.cpp options.cpp output.cpp reports.cpp
           show_command.cpp statement_report.cpp verify_command.cpp verify_report.cpp)
add_library(cli_common STATIC ${common})
target_link_libraries(cli_common PUBLIC ketseal_api_verify PRIVATE CLI11::CLI11)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${common} verify_main.cpp)
add_executable(ketseal ${sources})
target_link_libraries(ketseal PRIVATE cli_common ketseal_api)

target_link_options(ketseal PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed) # See format.cpp.

add_executable(ketseal-verify verify_main.cpp)
target_link_libraries(ketseal-verify PRIVATE cli_common)

set_target_properties(ketseal ketseal-verify PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_target(programs DEPENDS ketseal ketseal-verify)
install(TARGETS ketseal ketseal-verify)
