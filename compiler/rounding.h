#pragma once

#include <vector>

#include "compiler/pieces.h"

namespace ketseal {

// Appends one gate for each piece, and one more only if the segment's phase finds no other place. Gives the
// segment's whole share of the translation bound.
double round_segment(Segment segment, const Header& header, std::vector<Op>& ops);

}  // namespace ketseal
