ketseal_layer(verifier PUBLIC ketseal_certs)
