find_package(OpenMP REQUIRED COMPONENTS CXX)
ketseal_layer(support PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE OpenMP::OpenMP_CXX)
