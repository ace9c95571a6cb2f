#include <doctest/doctest.h>

#include <random>
#include <sstream>

#include "oplog/shots/reader.h"
#include "oplog/shots/writer.h"

// The writer's bytes are held against Stim's in tests/python/test_stim.py.
namespace ketseal::shots {
namespace {

using Bytes = std::vector<uint8_t>;
using enum Format;

Bytes read_all(const std::string& text, Format format, const Columns& columns, size_t count) {
  std::istringstream file(text);
  Reader reader(file, "f", format, columns);
  Bytes rows(count * columns.bytes(), 0xFF);
  for (size_t shot = 0; shot < count; shot += 7) {
    const size_t some = std::min<size_t>(7, count - shot);
    CHECK(reader.read(std::span(rows).subspan(shot * columns.bytes()), some) == some);
  }
  CHECK(reader.at_end());
  return rows;
}

TEST_CASE("any columns of any rows read back from every format") {
  constexpr size_t kShots = 192;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  constexpr std::array<std::pair<uint64_t, uint64_t>, 12> kCases = {{{0, 0},
                                                                     {5, 0},
                                                                     {0, 1},
                                                                     {10, 1},
                                                                     {0, 8},
                                                                     {5, 63},
                                                                     {0, 64},
                                                                     {7, 65},
                                                                     {0, 65},
                                                                     {8, 255},
                                                                     {5, 700},
                                                                     {0, 3001}}};
  for (const auto& one_case : kCases) {
    const uint64_t first = one_case.first, bits = one_case.second;
    const Columns columns{.detectors = bits - bits / 3, .observables = bits / 3};
    const size_t stride = row_bytes(first + bits + random() % 2 * 3);
    Bytes wide(kShots * stride), packed(kShots * columns.bytes()), unpacked;
    for (size_t k = 0; k < 8 * wide.size(); ++k) {
      const size_t shot = k / 8 / stride, column = k % (8 * stride) - first;
      const unsigned one = random() % (shot % 2 == 0 ? 2 : 400) == 0 ? 1 : 0;
      wide[k / 8] |= one << k % 8;
      if (column >= bits) continue;
      packed[shot * columns.bytes() + column / 8] |= one << column % 8;
      unpacked.push_back(one);
    }
    const Rows rows{wide.data(), kShots, stride, first, bits};
    Bytes copy(packed.size(), 0xFF);
    pack(rows, copy);
    CHECK(copy == packed);
    copy.assign(unpacked.size(), 0xFF);
    unpack(rows, copy);
    CHECK(copy == unpacked);

    for (const Format format : {text01, b8, r8, ptb64, hits, dets}) {
      INFO(name_of(format), " of ", bits, " bits");
      std::string text;
      Writer writer(
          format, columns, [&](std::string_view bytes) { text += bytes; }, format == dets && bits % 2 == 0);
      writer.write(rows.shots(0, 5));
      writer.write(rows.shots(5, kShots - 5));
      writer.finish();
      CHECK(read_all(text, format, columns, kShots) == packed);
    }
  }
}

constexpr Columns kFourBits{.detectors = 3, .observables = 1};

TEST_CASE("text reads the same however it was saved") {
  const Bytes due = {0b1001, 0, 0b0010};
  CHECK(read_all("\xEF\xBB\xBF"
                 "1001\r\n0000\r\n\r\n0100",
                 text01, kFourBits, 3) == due);
  CHECK(read_all("3,0\r\n\r\n1", hits, kFourBits, 3) == due);
  CHECK(read_all("shot L0  D0 \r\nshot\n\nshot D1\n\n", dets, kFourBits, 3) == due);
}

TEST_CASE("a fault in a file of shots has its place") {
  const std::vector<std::tuple<Format, std::string, std::string>> rows = {
      {text01, "0000\n010\n", "f:2:4: found the end of the line, expected 4 digits 0 or 1"},
      {text01, "00000\n", R"(f:1:5: found "0", expected the end of the shot)"},
      {b8, "\x01\x10", "f: shot 1, as b8: found a 1 past the shot's 4 bits"},
      {r8, "\x04\x05", "f: shot 1, as r8: found a run past the shot's 4 bits"},
      {r8, "\x03", "f: shot 0, as r8: found the end of the file, expected the rest of the shot"},
      {ptb64, "12345678", "f: shot 0, as ptb64: found the end of the file, expected the rest of the shot"},
      {hits, "0,4", "f:1:3: found a number that is not below 4"},
      {hits, "1,1", "f:1:4: found the number 1 twice"},
      {hits, "1,\n", "f:1:3: found the end of the line, expected a number"},
      {dets, "shot M0", "f:1:7: found a number that is not below 0"},
      {dets, "D0", R"(f:1:1: found "D", expected 'shot')"}};
  for (const auto& row : rows) {
    CHECK_THROWS_WITH_AS(read_all(std::get<1>(row), std::get<0>(row), kFourBits, 2), std::get<2>(row).c_str(),
                         Error);
  }
}

}  // namespace
}  // namespace ketseal::shots
