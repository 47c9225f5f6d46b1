#include "ops/arena.h"

#include <sys/mman.h>

#include <algorithm>

namespace tacodca::ops {
namespace {

/// Addresses only: nothing is charged for them until they are made writable.
constexpr std::size_t kReservedBytes = std::size_t{1} << 40;
constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
constexpr std::size_t kBlockUnit = 1024;

constexpr std::size_t whole_units(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

Arena::Arena() {
  void* range = mmap(nullptr, kReservedBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  base_ = range == MAP_FAILED ? nullptr : static_cast<std::byte*>(range);
  if (base_ != nullptr) madvise(base_, kReservedBytes, MADV_HUGEPAGE);
}

Arena::~Arena() {
  if (base_ != nullptr) munmap(base_, kReservedBytes);
}

bool Arena::holds(const void* block) const {
  return base_ != nullptr && !std::less<const void*>()(block, base_) &&
         std::less<const void*>()(block, base_ + kReservedBytes);
}

void* Arena::take(std::size_t bytes) {
  if (base_ == nullptr || bytes > kReservedBytes) return nullptr;
  const std::size_t size = whole_units(bytes, kBlockUnit);
  const std::lock_guard lock(mutex_);
  const auto first_fit = [&] {
    return std::ranges::find_if(free_, [&](const auto& range) { return range.second >= size; });
  };
  if (first_fit() == free_.end()) {
    const bool free_at_end = !free_.empty() && free_.rbegin()->first + free_.rbegin()->second == end_;
    const std::size_t more = whole_units(size - (free_at_end ? free_.rbegin()->second : 0), kHugePageBytes);
    if (end_ + more > kReservedBytes || mprotect(base_ + end_, more, PROT_READ | PROT_WRITE) != 0)
      return nullptr;
    add_free(end_, more);
    end_ += more;
  }
  const auto [offset, available] = *first_fit();
  free_.erase(offset);
  if (available > size) free_.emplace(offset + size, available - size);
  taken_.emplace(offset, size);
  return base_ + offset;
}

void Arena::give_back(void* block) {
  const std::lock_guard lock(mutex_);
  const auto range = taken_.extract(static_cast<std::byte*>(block) - base_);
  add_free(range.key(), range.mapped());
}

void Arena::trim() {
  const std::lock_guard lock(mutex_);
  if (free_.empty() || free_.rbegin()->first + free_.rbegin()->second != end_) return;
  const std::size_t offset = free_.rbegin()->first;
  const std::size_t kept = whole_units(offset, kHugePageBytes);
  if (kept == end_ || mprotect(base_ + kept, end_ - kept, PROT_NONE) != 0) return;
  madvise(base_ + kept, end_ - kept, MADV_DONTNEED);
  end_ = kept;
  free_.erase(offset);
  if (kept > offset) free_.emplace(offset, kept - offset);
}

void Arena::add_free(std::size_t offset, std::size_t size) {
  if (const auto after = free_.extract(offset + size)) size += after.mapped();
  const auto next = free_.lower_bound(offset);
  if (next != free_.begin() && std::prev(next)->first + std::prev(next)->second == offset) {
    std::prev(next)->second += size;
  } else {
    free_.emplace(offset, size);
  }
}

}  // namespace tacodca::ops
