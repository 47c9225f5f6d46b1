#include "synth/streaming_postnet.h"

#include "amp/autocast.h"

namespace tacodca::synth {

StreamingPostnet::StreamingPostnet(const Generator& generator)
    : model_(generator.voice().model),
      pass_(generator.make_pass({})),
      held_(0, model_.architecture().bands) {}

void StreamingPostnet::add(std::span<const float> frames) {
  held_.values.insert(held_.values.end(), frames.begin(), frames.end());
  held_.frames += static_cast<int>(frames.size()) / held_.bands;
}

int StreamingPostnet::ready(bool ended) const {
  return std::max(0, held_.frames - done_ - (ended ? 0 : model_.postnet_context_frames()));
}

audio::Spectrogram StreamingPostnet::take(bool ended) {
  const at::NoGradGuard no_grad;
  const ops::NoAutocast no_autocast;
  const int count = ready(ended);
  ops::Ragged speech;
  speech.append(held_.frames);
  const Tensor seen = at::tensor(held_.values).view({held_.frames, held_.bands}).to(model_.device());
  audio::Spectrogram after_postnet =
      model_.to_spectrogram(model_.postnet(seen, speech, pass_).narrow(0, done_, count));
  const int spent = std::max(0, done_ + count - model_.postnet_context_frames());
  held_ = held_.slice(spent, held_.frames);
  done_ += count - spent;
  return after_postnet;
}

}  // namespace tacodca::synth
