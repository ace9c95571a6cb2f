find_package(Threads REQUIRED)
ketseal_layer(support PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
