#include "models/vocoders/filter_spectra.h"

#include "ops/rows.h"

namespace tacodca::model {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Without std::complex's care for infinities, which keeps loops from being vectorised.
using Complex = c10::complex<float>;

/// The operands by flat index, which are the fields of SubframeSpectra with the phase's cosine and sine.
class Bins {
 public:
  explicit Bins(const variable_list& operands)
      : pulses(operands[0].const_data_ptr<Complex>()),
        noise(operands[1].const_data_ptr<Complex>()),
        pulse_gain_(operands[2].const_data_ptr<float>()),
        noise_gain_(operands[3].const_data_ptr<float>()),
        cosine_(operands[4].const_data_ptr<float>()),
        sine_(operands[5].const_data_ptr<float>()) {}

  Complex mixed(std::int64_t at) const { return pulses[at] * pulse_gain_[at] + noise[at] * noise_gain_[at]; }
  Complex turn(std::int64_t at) const { return {cosine_[at], sine_[at]}; }

  const Complex* pulses;
  const Complex* noise;

 private:
  const float* pulse_gain_;
  const float* noise_gain_;
  const float* cosine_;
  const float* sine_;
};

/// Calls function(index among the frames' bins, index among the subframes' bins). A frame is one thread's.
template <class Function>
void for_each_bin(const Tensor& by_frame, std::int64_t subframes, const Function& function) {
  const std::int64_t bins = by_frame.size(1);
  ops::parallel_for_each(by_frame.size(0), 32 * subframes * bins, [&](std::int64_t frame) {
    for (std::int64_t row = frame * subframes; row < (frame + 1) * subframes; ++row) {
      for (std::int64_t bin = 0; bin < bins; ++bin) function(frame * bins + bin, row * bins + bin);
    }
  });
}

struct FilterSpectra : torch::autograd::Function<FilterSpectra> {
  static Tensor forward(AutogradContext* node, const Tensor& pulses, const Tensor& noise,
                        const Tensor& pulse_gain, const Tensor& noise_gain, const Tensor& phase,
                        std::int64_t subframes) {
    variable_list operands{pulses, noise, pulse_gain, noise_gain, phase.cos(), phase.sin()};
    for (Tensor& operand : operands) operand = operand.contiguous();
    node->save_for_backward(operands);
    Tensor by_frame = pulses.new_zeros({pulses.size(0) / subframes, pulses.size(1)});
    for_each_bin(by_frame, subframes,
                 [bins = Bins(operands), sums = by_frame.data_ptr<Complex>()](
                     std::int64_t sum, std::int64_t at) { sums[sum] += bins.mixed(at) * bins.turn(at); });
    return by_frame;
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const variable_list operands = node->get_saved_variables();
    const Tensor gradient = gradients[0].resolve_conj().contiguous();
    const Tensor results = at::empty({3, operands[0].size(0), operands[0].size(1)}, at::kFloat);
    const ops::Rows d(results);
    for_each_bin(gradient, results.size(1) / gradient.size(0),
                 [bins = Bins(operands), d_sums = gradient.const_data_ptr<Complex>(), d_pulse_gain = d[0],
                  d_noise_gain = d[1], d_phase = d[2]](std::int64_t sum, std::int64_t at) {
                   const Complex back = std::conj(d_sums[sum]) * bins.turn(at);
                   d_pulse_gain[at] = (back * bins.pulses[at]).real();
                   d_noise_gain[at] = (back * bins.noise[at]).real();
                   d_phase[at] = -(back * bins.mixed(at)).imag();
                 });
    return {Tensor(), Tensor(), results[0], results[1], results[2], Tensor()};
  }
};

}  // namespace

Tensor filter_spectra(const SubframeSpectra& spectra, int subframes, const ops::ExecutionContext& context) {
  const auto& [pulses, noise, pulse_gain, noise_gain, phase] = spectra;
  if (context.fused() && phase.is_cpu())
    return FilterSpectra::apply(pulses, noise, pulse_gain, noise_gain, phase, subframes);
  const Tensor filtered = (pulses * pulse_gain + noise * noise_gain) * at::complex(phase.cos(), phase.sin());
  return filtered.unflatten(0, {-1, subframes}).sum(1);
}

}  // namespace tacodca::model
