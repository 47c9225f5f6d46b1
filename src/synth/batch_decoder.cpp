#include "synth/batch_decoder.h"

namespace tacodca::synth {

BatchDecoder::BatchDecoder(const Generator& generator, std::span<const std::shared_ptr<Utterance>> utterances)
    : generator_(generator) {
  for (const std::shared_ptr<Utterance>& utterance : utterances) {
    utterance->begun = true;
    examples_.push_back(std::move(utterance->example));
    running_.push_back(std::ssize(rows_));
    rows_.push_back({utterance});
  }
}

void BatchDecoder::decode(int frames) {
  Decoding& decoding = decoding_ ? *decoding_ : decoding_.emplace(generator_, examples_);
  decoding.drop_if([&](std::size_t row) { return rows_[row].utterance.expired(); });
  audio::Spectrogram step(generator_.voice().r, generator_.voice().model.architecture().frame_width());
  for (int done = 0; done <= frames && !decoding.running().empty(); done += step.frames) {
    decoding.step([&](std::size_t row, std::span<const float> values, bool ended) {
      std::ranges::copy(values, step.values.begin());
      rows_[row].frames.append(step);
      if (ended) rows_[row].result = decoding.take(row);
    });
  }
}

int BatchDecoder::deliver() {
  int cut_off = 0;
  for (Row& row : rows_) {
    const std::shared_ptr<Utterance> utterance = row.utterance.lock();
    if (!utterance || row.frames.frames == 0) continue;
    utterance->decoded.append(std::exchange(row.frames, {}));
    if (row.result && !row.result->stopped) ++cut_off;
    utterance->result = std::move(row.result);
  }
  if (decoding_) running_ = decoding_->running();
  return cut_off;
}

}  // namespace tacodca::synth
