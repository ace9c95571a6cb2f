#include "compiler/qasm/place.h"

#include <algorithm>

namespace ketseal::qasm {

BitRange Place::run_at(uint32_t index) const {
  const uint32_t longest = std::min(64U, type.width - index);
  BitRange run{at(index), scattered.empty() ? longest : 1};
  while (run.count < longest && at(index + run.count) == run.first + run.count) ++run.count;
  return run;
}

Place Place::element(uint32_t index) const {
  Place result = *this;
  result.shape.erase(result.shape.begin());
  uint32_t stride = type.width;
  for (const uint32_t size : result.shape) stride *= size;
  result.first += index * stride;
  return result;
}

Scopes::Guard::Guard(Scopes& scopes, bool is_call)
    : scopes_(scopes), outer_start_(scopes.start_), outer_call_start_(scopes.call_start_) {
  ++scopes.depth_;
  scopes.start_ = scopes.bindings_.size();
  if (is_call) scopes.call_start_ = scopes.start_;
}

Scopes::Guard::~Guard() {
  for (auto& bindings = scopes_.bindings_; bindings.size() > scopes_.start_; bindings.pop_back()) {
    scopes_.newest_[bindings.back().name] = bindings.back().shadowed;
  }
  --scopes_.depth_;
  scopes_.start_ = outer_start_;
  scopes_.call_start_ = outer_call_start_;
}

bool Scopes::bind(Name name, Meaning meaning) {
  if (name >= newest_.size()) newest_.resize(name + 1, kNone);
  if (newest_[name] != kNone && newest_[name] >= start_) return false;
  bindings_.push_back({name, newest_[name], std::move(meaning)});
  newest_[name] = bindings_.size() - 1;
  if (is_global()) globals_ = bindings_.size();
  return true;
}

const Meaning* Scopes::find(Name name) const {
  size_t index = name < newest_.size() ? newest_[name] : kNone;
  while (index >= globals_ && index < call_start_) index = bindings_[index].shadowed;
  return index == kNone ? nullptr : &bindings_[index].meaning;
}

}  // namespace ketseal::qasm
