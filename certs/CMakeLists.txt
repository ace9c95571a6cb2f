find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
ketseal_layer(certs PUBLIC ketseal_oplog PRIVATE OpenSSL::Crypto)
