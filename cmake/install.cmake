# The library's headers, the manual, and what find_package(ketseal) reads. Targets install themselves.
include(CMakePackageConfigHelpers)

install(DIRECTORY api certs compiler conformance engine oplog support verifier
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ketseal FILES_MATCHING PATTERN *.h)
install(DIRECTORY docs examples specs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ketseal)
install(EXPORT ketseal-targets NAMESPACE ketseal:: DESTINATION ${package_folder})
write_basic_package_version_file(ketseal-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ketseal-config.cmake ${PROJECT_BINARY_DIR}/ketseal-config-version.cmake
        DESTINATION ${package_folder})
