#include "compiler/qasm/qasm.h"

#include "compiler/qasm/expander.h"
#include "support/error.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/rounding_mode.h"

namespace ketseal {
namespace {

constexpr uint64_t kFirstAllowance = uint64_t{1} << 20;
constexpr uint64_t kLeastBytesPerStatement = 6;
constexpr double kBytesPerInstruction = 320;

}  // namespace

Circuit read_qasm(const Source& source, const CompileOptions& options) {
  const RoundToNearest nearest;
  if (without_bom(source.text).find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw Error(ErrorKind::input, Position{source.path.string()}, "found an empty file, expected OpenQASM");
  }
  uint64_t allowance = kFirstAllowance + source.text.size() / kLeastBytesPerStatement;
  for (;;) {
    {
      qasm::Expander expander(source, options, allowance);
      if (std::optional<Circuit> circuit = expander.expand()) return std::move(*circuit);
      allowance = expander.weight();
    }
    require_memory(static_cast<double>(allowance) * kBytesPerInstruction, "the expanded circuit");
  }
}

}  // namespace ketseal
