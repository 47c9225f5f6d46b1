#include "ops/fourier.h"

#include "ops/parallel_math.h"

namespace tacodca::ops {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// The same as overlap_add, with zeros up to `samples`.
Tensor add_frames(const Tensor& frames, std::int64_t hop, std::int64_t samples) {
  const Tensor sound = frames.new_zeros({frames.size(0), samples});
  // Parts of one hop do not overlap.
  for (std::int64_t first = 0; first < frames.size(2); first += hop) {
    const Tensor part = frames.slice(2, first, first + hop);
    sound.slice(1, first).unfold(1, part.size(2), hop).narrow(1, 0, frames.size(1)).add_(part);
  }
  return sound;
}

struct OverlapAdd : torch::autograd::Function<OverlapAdd> {
  static Tensor forward(AutogradContext* node, const Tensor& frames, std::int64_t hop) {
    node->saved_data["size"] = frames.size(2);
    node->saved_data["hop"] = hop;
    return add_frames(frames, hop, (frames.size(1) - 1) * hop + frames.size(2));
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    return {gradients[0].unfold(1, node->saved_data["size"].toInt(), node->saved_data["hop"].toInt()),
            Tensor()};
  }
};

struct Stft : torch::autograd::Function<Stft> {
  static Tensor forward(AutogradContext* node, const Tensor& sound, const Tensor& window, std::int64_t hop) {
    node->save_for_backward({window});
    node->saved_data["samples"] = sound.size(1);
    node->saved_data["hop"] = hop;
    return at::view_as_real(parallel_rfft(sound.unfold(1, window.size(0), hop) * window, window.size(0)));
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const Tensor window = node->get_saved_variables()[0];
    const Tensor spectra = gradients[0].clone(at::MemoryFormat::Contiguous);
    // The inverse counts every bin twice, but for the first and the last.
    spectra.slice(2, 0, std::nullopt, spectra.size(2) - 1).mul_(2);
    const Tensor frames = parallel_irfft(at::view_as_complex(spectra), window.size(0));
    return {add_frames(frames.mul_(window / 2), node->saved_data["hop"].toInt(),
                       node->saved_data["samples"].toInt()),
            Tensor(), Tensor()};
  }
};

}  // namespace

Tensor overlap_add(const Tensor& frames, std::int64_t hop) { return OverlapAdd::apply(frames, hop); }

Tensor stft(const Tensor& sound, const Tensor& window, std::int64_t hop) {
  return Stft::apply(sound, window, hop);
}

}  // namespace tacodca::ops
