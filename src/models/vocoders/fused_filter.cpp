#include "models/vocoders/fused_filter.h"

#include "audio/fft.h"
#include "ops/rows.h"
#include "ops/saved.h"

namespace tacodca::model {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

float* parts_of(audio::Fft& fft) { return reinterpret_cast<float*>(fft.spectrum().data()); }

/// One thread's transforms, which turn a subframe of the operands into a kernel's arguments.
class SubframeSpectra {
 public:
  SubframeSpectra(const FusedFilter& filter, const FilterOperands& operands, const kernels::CpuKernels& cpu)
      : operands_(operands),
        cpu_(cpu),
        windows_(filter.windows),
        subframes_(filter.windows.size(0)),
        bins_(static_cast<int>(operands.phase.size(1))),
        pulses_(2 * (bins_ - 1)),
        noise_(2 * (bins_ - 1)),
        scratch_(4 * static_cast<std::size_t>(bins_ + kernels::kSpareBins)),
        pulse_gain_(operands.pulse_gain),
        noise_gain_(operands.noise_gain),
        phase_(operands.phase),
        shared_{.bins = bins_,
                .points = static_cast<int>(operands.pulse_gain.size(1)),
                .first_bins = filter.first_bins.const_data_ptr<int>(),
                .fractions = filter.fractions.const_data_ptr<float>(),
                .pulses = parts_of(pulses_),
                .noise = parts_of(noise_),
                .scratch = scratch_.data()} {
    std::ranges::fill(pulses_.signal(), 0);
    std::ranges::fill(noise_.signal(), 0);
  }

  /// Calls function(row, arguments) for each subframe of a frame.
  template <class Function>
  void for_each_subframe(std::int64_t frame, const Function& function) {
    const float *pulses = samples_of(operands_.pulses, frame), *noise = samples_of(operands_.noise, frame);
    const auto length = static_cast<int>(windows_.stride());
    for (std::int64_t subframe = 0; subframe < subframes_; ++subframe) {
      cpu_.multiply_rows(pulses, windows_[subframe], pulses_.signal().data(), length);
      cpu_.multiply_rows(noise, windows_[subframe], noise_.signal().data(), length);
      pulses_.forward();
      noise_.forward();
      const std::int64_t row = frame * subframes_ + subframe;
      kernels::SubframeFilter arguments = shared_;
      arguments.pulse_gain = pulse_gain_[row];
      arguments.noise_gain = noise_gain_[row];
      arguments.phase = phase_[row];
      function(row, arguments);
    }
  }

 private:
  static const float* samples_of(const Tensor& source, std::int64_t frame) {
    return source.const_data_ptr<float>() + frame / source.size(1) * source.stride(0) +
           frame % source.size(1) * source.stride(1);
  }

  const FilterOperands& operands_;
  const kernels::CpuKernels& cpu_;
  ops::Rows windows_;
  std::int64_t subframes_;
  int bins_;
  audio::Fft pulses_, noise_;
  std::vector<float> scratch_;
  ops::Rows pulse_gain_, noise_gain_, phase_;
  kernels::SubframeFilter shared_;
};

/// Calls function(frame, spectra, fft) for each frame. The last two belong to the thread.
template <class Function>
void for_each_frame(const FusedFilter& filter, const FilterOperands& operands, const kernels::CpuKernels& cpu,
                    const Function& function) {
  const auto size = static_cast<int>(2 * (operands.phase.size(1) - 1));
  ops::parallel_workers(operands.phase.size(0) / filter.windows.size(0), 64 * size, [&](auto next) {
    SubframeSpectra spectra(filter, operands, cpu);
    audio::Fft fft(size);
    while (const auto frame = next()) function(*frame, spectra, fft);
  });
}

struct FilterFrames : torch::autograd::Function<FilterFrames> {
  static Tensor forward(AutogradContext* node, const Tensor& pulses, const Tensor& noise,
                        const Tensor& pulse_gain, const Tensor& noise_gain, const Tensor& phase,
                        const FusedFilter& filter, const kernels::CpuKernels* cpu) {
    node->save_for_backward({pulses, noise, pulse_gain, noise_gain, phase});
    ops::save(node, "filter", std::pair(filter, cpu));
    Tensor sound = at::empty({pulses.size(0) * pulses.size(1), 2 * (phase.size(1) - 1)}, at::kFloat);
    const ops::Rows frames(sound);
    const auto size = static_cast<int>(sound.size(1));
    const std::vector<float> scale(size, 1 / static_cast<float>(size));
    for_each_frame(filter, {pulses, noise, pulse_gain, noise_gain, phase}, *cpu,
                   [&](std::int64_t frame, SubframeSpectra& spectra, audio::Fft& fft) {
                     std::fill_n(parts_of(fft), 2 * fft.spectrum().size(), 0.0F);
                     spectra.for_each_subframe(frame, [&](std::int64_t, const auto& subframe) {
                       cpu->filter_subframe(subframe, parts_of(fft));
                     });
                     fft.inverse();
                     cpu->multiply_rows(fft.signal().data(), scale.data(), frames[frame], size);
                   });
    return sound;
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const variable_list kept = node->get_saved_variables();
    const auto filter = ops::saved<std::pair<FusedFilter, const kernels::CpuKernels*>>(node, "filter");
    const variable_list results{at::empty_like(kept[2]), at::empty_like(kept[3]), at::empty_like(kept[4])};
    // The inverse transform counts every bin twice, but for the first and the last.
    const Tensor gradient = (gradients[0] * (2.0 / static_cast<double>(gradients[0].size(1)))).contiguous();
    const ops::Rows d_frames(gradient), d_pulse_gain(results[0]), d_noise_gain(results[1]),
        d_phase(results[2]);
    for_each_frame(filter.first, {kept[0], kept[1], kept[2], kept[3], kept[4]}, *filter.second,
                   [&](std::int64_t frame, SubframeSpectra& spectra, audio::Fft& fft) {
                     std::copy_n(d_frames[frame], fft.signal().size(), fft.signal().data());
                     fft.forward();
                     fft.spectrum().front() /= 2;
                     fft.spectrum().back() /= 2;
                     spectra.for_each_subframe(frame, [&](std::int64_t row, const auto& subframe) {
                       filter.second->filter_subframe_backward(
                           subframe, {parts_of(fft), d_pulse_gain[row], d_noise_gain[row], d_phase[row]});
                     });
                   });
    return {Tensor(), Tensor(), results[0], results[1], results[2], Tensor(), Tensor()};
  }
};

}  // namespace

FusedFilter::FusedFilter(Tensor subframe_windows, const Tensor& point_hz, const Tensor& bin_hz)
    : windows(std::move(subframe_windows)) {
  const Tensor gaps = at::searchsorted(point_hz.slice(0, 1, -1), bin_hz);
  first_bins = at::searchsorted(gaps, at::arange(point_hz.size(0)), /*out_int32=*/true);
  const Tensor passed = (bin_hz - point_hz.index_select(0, gaps)) / point_hz.diff().index_select(0, gaps);
  fractions = at::constant_pad_nd(passed.clamp(0, 1), {0, kernels::kSpareBins});
}

Tensor FusedFilter::operator()(const FilterOperands& operands, const ops::ExecutionContext& context) const {
  return FilterFrames::apply(operands.pulses, operands.noise, operands.pulse_gain.contiguous(),
                             operands.noise_gain.contiguous(), operands.phase.contiguous(), *this,
                             context.cpu);
}

}  // namespace tacodca::model
