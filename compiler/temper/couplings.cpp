#include "compiler/temper/couplings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/temper/numbers.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"

namespace ketseal::temper {
namespace {

constexpr std::string_view kSeparators = " \t,;";  // Spreadsheets write commas or semicolons.

class Reader {
 public:
  Reader(const Source& source, const Lattice& lattice)
      : name_(source.path.string()),
        lattice_(lattice),
        sites_(lattice.sites()),
        signs_(lattice.axes(), std::string(sites_, '+')),
        lines_(size_t{lattice.axes()} * sites_) {}

  std::vector<std::string> read(std::string_view text) {
    for (; !text.empty(); ++number_) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      text.remove_prefix(line.size());
      text.remove_prefix(std::min<size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
      line_ = line.substr(0, line.find('#'));
      end_ = 0;
      if (line_.find_first_not_of(kSeparators) != std::string_view::npos) read_bond();
    }
    require_every_bond();
    return std::move(signs_);
  }

 private:
  [[noreturn]] void refuse(size_t offset, const std::string& message) const {
    throw Error(ErrorKind::input, Position{name_, number_, offset + 1}, message);
  }

  std::string_view next_word() {
    start_ = std::min(line_.find_first_not_of(kSeparators, end_), line_.size());
    end_ = std::min(line_.find_first_of(kSeparators, start_), line_.size());
    return line_.substr(start_, end_ - start_);
  }

  [[noreturn]] void expected(std::string_view what) const {
    const std::string_view word = line_.substr(start_, end_ - start_);
    refuse(start_, fmt::format("expected {}, found {}", what,
                               word.empty() ? "the end of the line" : quote_briefly(word)));
  }

  // Programs such as NumPy write 1 as 1.000e+00.
  uint32_t read_site() {
    const double site = number_in<double>(next_word()).value_or(-1);
    if (site < 0 || site >= sites_ || site != std::floor(site))
      expected(fmt::format("a site from 0 to {}", sites_ - 1));
    return static_cast<uint32_t>(site);
  }

  void read_bond() {
    const uint32_t one = read_site(), other = read_site();
    const double coupling = number_in<double>(next_word()).value_or(0);
    if (coupling != 1 && coupling != -1) expected("a coupling of 1 or -1");
    if (!next_word().empty()) expected("the end of the line");
    const size_t first_word = line_.find_first_not_of(kSeparators);
    for (uint32_t axis = 0; axis < lattice_.axes(); ++axis) {
      const bool forward = lattice_.next(one, axis) == other;
      if (!forward && lattice_.next(other, axis) != one) continue;
      const uint32_t site = forward ? one : other;
      uint64_t& seen = lines_[size_t{axis} * sites_ + site];
      if (seen != 0) {
        refuse(first_word,
               fmt::format("the bond between sites {} and {} is repeated from line {}", one, other, seen));
      }
      seen = number_;
      signs_[axis][site] = coupling > 0 ? '+' : '-';
      return;
    }
    refuse(first_word,
           fmt::format(
               "sites {} and {} are not neighbours on the {} lattice, whose sites count from 0 along x first",
               one, other, lattice_.name()));
  }

  void require_every_bond() const {
    const auto missing = std::ranges::find(lines_, uint64_t{0});
    if (missing == lines_.end()) return;
    const auto bond = static_cast<uint32_t>(missing - lines_.begin());
    const auto found = lines_.size() - static_cast<size_t>(std::ranges::count(lines_, uint64_t{0}));
    refuse(0, fmt::format(
                  "the bond between sites {} and {} is missing: the file has {} of the {} lattice's {} bonds",
                  bond % sites_, lattice_.next(bond % sites_, bond / sites_), found, lattice_.name(),
                  lines_.size()));
  }

  std::string name_;
  const Lattice& lattice_;
  uint32_t sites_;
  std::vector<std::string> signs_;
  std::vector<uint64_t> lines_;  // Where each bond was given, by axis and site.
  std::string_view line_;
  uint64_t number_ = 1;
  size_t start_ = 0, end_ = 0;  // Of the latest word.
};

}  // namespace

std::vector<std::string> read_couplings(const Source& source, const Lattice& lattice) {
  return Reader(source, lattice).read(without_bom(source.text));
}

}  // namespace ketseal::temper
