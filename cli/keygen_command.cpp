#include "api/keygen.h"
#include "cli/commands.h"

namespace ketseal::cli {
namespace {

class KeygenCommand : public Command {
 public:
  Usage usage() override {
    return {"keygen",
            "Make an Ed25519 key pair for signing runs",
            {{"Options",
              {{"NAME", "", "Writes NAME.key and NAME.pub; never overwrites", text_into(name_),
                Option::required}}}},
            {"keygen lab"}};
  }

  void run(Output& output) override {
    const KeyFiles files = keygen(name_);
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
};

}  // namespace

std::unique_ptr<Command> keygen_command() {
  return std::make_unique<KeygenCommand>();
}

}  // namespace ketseal::cli
