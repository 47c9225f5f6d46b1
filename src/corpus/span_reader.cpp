#include "corpus/span_reader.h"

#include <algorithm>
#include <cmath>

namespace tacodca::corpus {

audio::Wave SpanReader::read(double start_seconds, double end_seconds) {
  audio::Wave wave{reader_.sample_rate(), {}};
  const std::int64_t start = std::llround(start_seconds * wave.sample_rate);
  const std::int64_t end = std::llround(end_seconds * wave.sample_rate);
  while (position_ < end && !(block_.empty() && (block_ = reader_.read()).empty())) {
    const std::int64_t count = std::min(std::ssize(block_), (position_ < start ? start : end) - position_);
    if (position_ >= start) wave.samples.insert(wave.samples.end(), block_.begin(), block_.begin() + count);
    block_ = block_.subspan(count);
    position_ += count;
  }
  return wave;
}

}  // namespace tacodca::corpus
