#pragma once

#include <functional>
#include <string>

namespace ketseal {

// Gives the passphrase of a private key. It is called only if the key has one, so it may ask a person.
using Passphrase = std::function<std::string()>;

}  // namespace ketseal
