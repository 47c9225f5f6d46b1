#include "synth/streaming_postnet.h"

#include "tacodca/amp.h"

namespace tacodca::synth {

StreamingPostnet::StreamingPostnet(const Generator& generator)
    : model_(generator.voice().model),
      pass_(generator.make_pass({})),
      held_(0, model_.architecture().frame_width()) {}

void StreamingPostnet::add(std::span<const float> frames) {
  held_.values.insert(held_.values.end(), frames.begin(), frames.end());
  held_.frames += static_cast<int>(frames.size()) / held_.bands;
}

int StreamingPostnet::ready(bool ended) const {
  if (ended) return held_.frames - done_;
  const int frames = std::max(0, held_.frames - done_ - model_.postnet_context_frames());
  return frames - frames % std::max(1, model_.postnet_block_frames());
}

audio::Spectrogram StreamingPostnet::take(bool ended) {
  const at::NoGradGuard no_grad;
  const ops::NoAutocast no_autocast;
  const int count = ready(ended);
  if (count == 0) return {0, held_.bands};
  const int context = model_.postnet_context_frames();
  const int block = model_.postnet_block_frames() > 0 ? model_.postnet_block_frames() : count;
  const Tensor held = at::tensor(held_.values).view({held_.frames, held_.bands}).to(model_.device());
  std::vector<Tensor> blocks;
  for (int first = done_; first < done_ + count; first += block) {
    const int before = std::min(first, context);
    const Tensor seen = held.slice(0, first - before, first + block + context);
    ops::Ragged speech;
    speech.append(seen.size(0));
    blocks.push_back(model_.postnet(seen, speech, pass_).slice(0, before, before + block));
  }
  audio::Spectrogram after_postnet = model_.to_spectrogram(at::cat(blocks));
  const int spent = std::max(0, done_ + count - context);
  held_ = held_.slice(spent, held_.frames);
  done_ += count - spent;
  return after_postnet;
}

}  // namespace tacodca::synth
