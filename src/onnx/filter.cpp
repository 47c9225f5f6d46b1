// ONNX Runtime's DFT is slow unless its size is a power of two, so each transform is a matrix product. The
// graph computes the matrices, which would take megabytes of the file, and the runtime does so once, on
// loading.

#include "onnx/filter.h"

#include <numbers>

#include "audio/excitation.h"

namespace tacodca::onnx {
namespace {

/// Seconds of noise, so that its repeating is not heard.
constexpr std::int64_t kNoiseFrames = 256;

}  // namespace

Filter::Filter(Loop& loop, Graph& graph, const model::MixedExcitation& filter, int hop, int first_frame)
    : tables_(filter.tables()),
      hop_(hop),
      first_frame_(first_frame),
      hops_((tables_.fft_size + hop - 1) / hop),
      ringing_(loop.carry(constant(graph, at::zeros({hops_ - 1, hops_ * hop})))) {
  const std::int64_t length = tables_.fft_size;
  const std::int64_t bins = length / 2 + 1;
  const Value products =
      reshape(range(graph.constant({hops_ * hop})), {-1, 1}) * range(graph.constant({bins}));
  const Value angles = cast(products % length, Type::kFloat) * (-2 * std::numbers::pi / length);
  const Complex waves{op("Cos", {angles}), op("Sin", {angles})};

  const std::int64_t seen = tables_.windows.size(1);
  const Value windows = constant(graph, tables_.windows.t().unsqueeze(2));
  const auto windowed = [&](const Value& part) {
    return reshape(reshape(slice(part, 0, seen), {seen, 1, bins}) * windows, {seen, -1});
  };
  forward_ = {windowed(waves.real), windowed(waves.imaginary)};

  Tensor shares = at::full({bins}, 2.0 / length);  // Each bin but the outer two also stands for its mirror.
  shares.slice(0, 0, bins, bins - 1).mul_(0.5);
  const Value within = constant(graph, at::arange(hops_ * hop).lt(length));
  const auto inverted = [&](const Value& part) {
    return op("Transpose", {part * constant(graph, shares)}) * within;
  };
  inverse_ = {inverted(waves.real), inverted(waves.imaginary)};

  std::vector<float> noise((kNoiseFrames + 2) * hop);
  audio::white_noise(/*seed=*/0, std::int64_t{first_frame - 1} * hop, noise);
  noise_ = spectra(constant(graph, at::tensor(noise).view({-1, hop})));
}

Filter::Complex Filter::spectra(const Value& source) const {
  const Value seen =
      slice(concat(shifted(source, 3), 1), hop_ - tables_.margin, 2 * hop_ + tables_.margin, 1);
  return {op("MatMul", {seen, forward_.real}), op("MatMul", {seen, forward_.imaginary})};
}

Value Filter::operator()(const FilterControls& controls, const Value& frames, const Value& pulses) {
  const std::int64_t subframes = tables_.windows.size(0);
  const std::int64_t bins = tables_.delay.size(0);
  const auto by_frame = [&](const Value& rows) { return reshape(rows, {-1, subframes * bins}); };

  const Value level = op("Exp", {controls.envelope});
  const Value logits = matmul(controls.aperiodicity, tables_.to_envelope);
  const auto gain = [&](const Value& log_odds_against) {
    return by_frame(matmul(level / op("Sqrt", {op("Exp", {log_odds_against}) + 1}), tables_.to_bins));
  };
  const Value pulse_gain = gain(logits);
  const Value noise_gain = gain(op("Neg", {logits}));
  const Value noise_rows = (frames - first_frame_) % kNoiseFrames;
  const auto mixed = [&](const Value& voiced, const Value& noise) {
    return voiced * pulse_gain + op("Gather", {noise, noise_rows}) * noise_gain;
  };
  const Complex voiced = spectra(pulses);
  const Complex mix{mixed(voiced.real, noise_.real), mixed(voiced.imaginary, noise_.imaginary)};

  const Value phase = by_frame(
      linear(concat({controls.envelope, controls.excess_phase}, 1), tables_.to_phase.t(), tables_.delay));
  const Complex turn{op("Cos", {phase}), op("Sin", {phase})};
  const auto sound = [&](const Value& part, const Value& inverse) {
    const std::vector<Value> each = split(part, Ints(subframes, bins));
    return op("MatMul", {op("Sum", {each.begin(), each.end()}), inverse});
  };
  return overlap_add(sound(mix.real * turn.real - mix.imaginary * turn.imaginary, inverse_.real) +
                     sound(mix.real * turn.imaginary + mix.imaginary * turn.real, inverse_.imaginary));
}

Value Filter::overlap_add(const Value& sounds) {
  const Value all = concat({ringing_, sounds});
  ringing_ = slice(all, size(sounds), kEnd);
  std::vector<Operand> parts;
  for (int age = 0; age < hops_; ++age) {
    const Value part = slice(all, age * hop_, (age + 1) * hop_, 1);
    parts.emplace_back(slice(part, hops_ - 1 - age, age == 0 ? kEnd : -age));
  }
  return op("Sum", parts);
}

}  // namespace tacodca::onnx
