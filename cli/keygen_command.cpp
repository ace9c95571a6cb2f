#include "api/keygen.h"
#include "cli/commands.h"
#include "support/error.h"

namespace ketseal::cli {
namespace {

class KeygenCommand : public Command {
 public:
  Usage usage() override {
    // Whoever names a passphrase wants it used.
    Option from_file = passphrase_option(passphrase_, true);
    from_file.set = [this, set = from_file.set](const std::string& path) {
      set(path);
      protect_ = true;
    };
    return {
        "keygen",
        "Make an Ed25519 key pair for signing runs",
        {{"Options",
          {{"NAME", "", "Writes NAME.key and NAME.pub; never overwrites", text_into(name_), Option::required},
           {"--protect", "", "Encrypt the private key with a passphrase", flag_into(protect_, true)},
           from_file}}},
        {"keygen lab", "keygen lab --protect"}};
  }

  void run(Output& output) override {
    const std::string passphrase = protect_ ? passphrase_() : "";
    if (protect_ && passphrase.empty()) throw Error(ErrorKind::usage, "the passphrase is empty");
    const KeyFiles files = keygen(name_, passphrase);
    if (output.json) {
      Json json(output);
      json.object().key("private_key").string(files.private_key.string());
      json.key("public_key").string(files.public_key.string());
      json.key("fingerprint").string(files.fingerprint).end();
      return;
    }
    output.field("private key", files.private_key.string() + " (signs; keep it secret)");
    output.field("public key", files.public_key.string() + " (verifies; hand it out)");
    output.field("fingerprint", files.fingerprint);
  }

 private:
  std::string name_;
  bool protect_ = false;
  Passphrase passphrase_;
};

}  // namespace

std::unique_ptr<Command> keygen_command() {
  return std::make_unique<KeygenCommand>();
}

}  // namespace ketseal::cli
