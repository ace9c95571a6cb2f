#include "oplog/writer.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "oplog/limits.h"
#include "oplog/spelling.h"
#include "support/json.h"

namespace ketseal {
namespace {

// Appends JSON to `text_`, with no spaces and with every field that has its default left out.
class Writer {
 public:
  Writer(const Sink& sink, uint32_t width) : sink_(sink), width_(width) {}

  void write(const Oplog& log) {
    put_header(log.header);
    end_line();
    for (const Op& op : log.ops) {
      put("{\"op\":\"", kOpNames.at(op.index()), "\"");
      std::visit([this](const auto& one_op) { this->put_fields(one_op); }, op);
      end_line();
    }
    sink_(text_);
  }

 private:
  template <class... Pieces>
  void put(const Pieces&... pieces) {
    (put_one(pieces), ...);
  }

  void put_one(std::string_view text) { text_ += text; }

  void put_one(int64_t number) {
    std::array<char, 20> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    text_.append(digits.data(), static_cast<size_t>(end - digits.data()));
  }

  void put_one(BitRange range) { put("[", range.first, ",", range.count, "]"); }

  void put_token(const Token& token) {
    if (const auto* range = std::get_if<BitRange>(&token)) return put(*range);
    if (const auto* constant = std::get_if<int64_t>(&token)) return put("\"", *constant, "\"");
    put("\"", kOperatorNames.at(static_cast<size_t>(std::get<Operator>(token))), "\"");
  }

  template <class List, class PutItem>
  void put_list(std::string_view field, const List& list, PutItem put_item) {
    put(",\"", field, "\":[");
    for (size_t k = 0; k < list.size(); ++k) {
      if (k > 0) text_ += ',';
      put_item(list[k]);
    }
    text_ += ']';
  }

  void put_header(const Header& header) {
    put("{\"format\":\"", kOplogFormat, "\",\"qubits\":", header.qubits);
    if (header.width != 32) put(",\"width\":", header.width);
    if (header.layout != plain_header(header.qubits).layout) {
      put_list("layout", header.layout,
               [this](const std::optional<Qubit>& qubit) { qubit ? put(*qubit) : put("null"); });
    }
    if (!header.registers.empty()) {
      put_list("registers", header.registers, [this](const Register& one_register) {
        put("{\"name\":", json_quote(one_register.name), ",\"bits\":", one_register.bits, "}");
      });
    }
    if (header.scratch_bits != 0) put(",\"scratch_bits\":", header.scratch_bits);
    if (!header.readout.empty()) {
      put_list("readout", header.readout,
               [this](const Measure& read) { put("{\"qubit\":", read.qubit, ",\"bit\":", read.bit, "}"); });
    }
  }

  void put_fields(const Gate& gate) {
    const auto put_qubit = [this](Qubit qubit) { put(qubit); };
    put_list("targets", gate.targets, put_qubit);
    if (!gate.controls.empty()) put_list("controls", gate.controls, put_qubit);
    if (!gate.selectors.empty()) put_list("selectors", gate.selectors, put_qubit);
    put(",\"matrices\":[[");
    const size_t entries = gate.side() * gate.side();
    for (size_t k = 0; k < gate.entries.size(); ++k) {
      if (k > 0) k % entries == 0 ? put("],[") : put(",");
      const auto& [re, im] = gate.entries[k];
      width_ == 32 ? put(re, ",", im) : put("\"", re, "\",\"", im, "\"");
    }
    put("]]");
  }

  void put_fields(const Measure& measure) { put(",\"qubit\":", measure.qubit, ",\"bit\":", measure.bit); }
  void put_fields(const Reset& reset) { put(",\"qubit\":", reset.qubit); }
  void put_fields(const Set& set) {
    put(",\"bits\":", set.bits);
    put_expression("value", set.value);
  }
  void put_fields(const If& branch) { put_expression("test", branch.test); }
  void put_fields(const Loop& loop) { put(",\"limit\":", loop.limit); }
  void put_fields(const Break& leave) {
    if (leave.loops != 1) put(",\"loops\":", leave.loops);
  }
  static void put_fields(const Else& /*other*/) {}
  static void put_fields(const End& /*end*/) {}

  void put_expression(std::string_view field, const Expression& expression) {
    put_list(field, expression, [this](const Token& token) { put_token(token); });
  }

  void end_line() {
    constexpr size_t kPiece = 1U << 16;
    put("}\n");
    // The line feed's byte leaves room for a carriage return.
    if (text_.size() - line_start_ > limits::kLineBytes) {
      throw Error(ErrorKind::limit, fmt::format("a line of the op-log is longer than the limit of {} bytes",
                                                limits::kLineBytes));
    }
    if (text_.size() >= kPiece) {
      sink_(text_);
      text_.clear();
    }
    line_start_ = text_.size();
  }

  const Sink& sink_;
  uint32_t width_;
  std::string text_;
  size_t line_start_ = 0;
};

}  // namespace

void write_oplog(const Oplog& log, const Sink& sink) {
  Writer(sink, log.header.width).write(log);
}

}  // namespace ketseal
