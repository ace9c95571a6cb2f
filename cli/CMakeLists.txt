include(CMakeDependentOption)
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

# Loading shared libraries would be half of a small job's time. Of OpenSSL, this takes only SHA-256; see
# support/openssl.h and format.cpp.
find_library(MPFR_ARCHIVE libmpfr.a)
find_library(GMP_ARCHIVE libgmp.a)
find_library(CRYPTO_ARCHIVE libcrypto.a)
cmake_dependent_option(KETSEAL_QUICK_START "Link the C++ library, MPFR, GMP and SHA-256 into ketseal" ON
                       "MPFR_ARCHIVE;GMP_ARCHIVE;CRYPTO_ARCHIVE" OFF)
if(KETSEAL_QUICK_START)
  target_link_options(ketseal PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
  target_link_libraries(ketseal PRIVATE ketseal_compiler ketseal_certs ${MPFR_ARCHIVE} ${GMP_ARCHIVE} ${CRYPTO_ARCHIVE})
endif()

add_executable(ketseal-verify verify_main.cpp)
target_link_libraries(ketseal-verify PRIVATE cli_common)

set_target_properties(ketseal ketseal-verify PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_target(programs DEPENDS ketseal ketseal-verify)
install(TARGETS ketseal ketseal-verify)
