#include "verifier/claims.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace ketseal::verifier {
namespace {

double number_in(std::string_view digits) {
  digits = digits.substr(0, 100);  // No honest sum is so long.
  double number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

double share_of(double part, double whole) {
  const double share = part / whole;
  return share > 0 ? std::min(share, 1.0) : 0;
}

}  // namespace

Histogram histogram_of(const RunStatement& statement) {
  const ResultRecord& results = statement.results;
  const bool counted = !results.counts.empty();
  std::vector<double> shares;
  if (counted) {
    for (const auto& [key, shots] : results.counts)
      shares.push_back(share_of(static_cast<double>(shots), static_cast<double>(statement.request.shots)));
  } else {
    const double total = number_in(results.weight);
    for (const auto& [key, weight] : results.likely) shares.push_back(share_of(number_in(weight), total));
  }

  std::vector<size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t a, size_t b) { return shares[a] > shares[b]; });
  order.resize(std::min(order.size(), kHistogramBars));

  Histogram histogram = {.omitted = shares.size() - order.size()};
  for (const size_t k : order) {
    histogram.bars.push_back(
        counted ? Histogram::Bar{results.counts[k].first, shares[k], results.counts[k].second}
                : Histogram::Bar{results.likely[k].key, shares[k]});
  }
  std::ranges::sort(histogram.bars, {}, &Histogram::Bar::key);
  return histogram;
}

double expectation_of(const RunStatement& statement, size_t k) {
  if (k >= statement.results.expectations.size()) return NAN;
  const Observable& observable = statement.request.observables.at(k);
  const ResultRecord::Sums& sums = statement.results.expectations[k];
  if (!sums.sum.empty()) {
    const double sum = number_in(sums.sum);
    if (!(std::abs(sum) < 0x1p100)) return NAN;
    return dynamic_estimate(observable, {.sum = static_cast<Int128>(sum)}, statement.request.shots, 0).value;
  }
  if (sums.term_sums.size() != observable.terms.size()) return NAN;
  double value = 0;
  for (size_t term = 0; term < observable.terms.size(); ++term)
    value += observable.terms[term].coefficient * number_in(sums.term_sums[term]);
  return value / number_in(statement.results.weight);
}

}  // namespace ketseal::verifier
