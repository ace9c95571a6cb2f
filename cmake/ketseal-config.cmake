# Gives the target ketseal::ketseal. Its libraries are static, so what they link is found here too.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(Threads)
find_dependency(OpenSSL 3 COMPONENTS Crypto)

include(${CMAKE_CURRENT_LIST_DIR}/ketseal-targets.cmake)
