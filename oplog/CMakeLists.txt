find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
ketseal_layer(oplog PUBLIC ketseal_support)
target_include_directories(ketseal_oplog SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
