# `cpack` in the build folder makes a .deb and a tarball of all that `cmake --install` installs.
add_subdirectory(packaging)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The Ketseal project")
set(CPACK_PACKAGE_CONTACT "The Ketseal project")
set(CPACK_PACKAGE_DESCRIPTION
    "Ketseal simulates quantum circuits in integer arithmetic, so that every CPU
and GPU gives the same bits. It signs each run, and verifies it by replay.")
set(CPACK_PACKAGE_FILE_NAME ketseal-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libmpfr-dev, libssl-dev, nlohmann-json3-dev") # For the library.
include(CPack)
