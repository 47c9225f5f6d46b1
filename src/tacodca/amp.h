#pragma once

// Mixed precision for any LibTorch model. Link tacodca::amp. Autocast goes around the forward pass, and a
// Supervisor between the loss and the optimiser:
//
//     { const Autocast scope(supervisor.precision); loss = model(batch); }
//     supervisor.scaled(loss).backward();      // Once, or for each micro-batch.
//     if (!supervisor.inspect(loss.item<double>(), weights).skipped()) optimiser.step();
//     if (supervisor.guard.diverged()) roll_back();

#include <ATen/core/Tensor.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tacodca::amp {

enum class Precision { kFp32, kBf16, kFp16 };

/// Reads "fp32", "bf16", "fp16", or "auto" for the fastest on this CPU. Throws std::invalid_argument
/// otherwise.
Precision choose_precision(std::string_view name);
std::string_view name_of(Precision precision);

/// While it lives, LibTorch's autocast on this thread has this precision, on the CPU and on CUDA. FP32 turns
/// autocast off.
///
/// The weight cache is off: with it, a weight used at many steps would sum its gradient in 16 bits.
class Autocast {
 public:
  explicit Autocast(Precision precision);
  ~Autocast();
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;

 private:
  struct Setting {
    c10::DeviceType device;
    bool enabled;
    c10::ScalarType type;
  };

  std::array<Setting, 2> previous_{{{c10::kCPU}, {c10::kCUDA}}};
  bool was_cached_;
};

/// Keeps FP16 gradients as large as they can be without overflowing. The scale is halved at an overflow, and
/// doubled after kGrowthSteps steps without one.
struct LossScaler {
  static constexpr double kInitial = 65536;
  /// The scale goes no lower, since gradients that overflow unscaled are a fault of the model.
  static constexpr double kFloor = 1;
  static constexpr double kCeiling = 1 << 24;
  static constexpr std::int64_t kGrowthSteps = 2000;

  double scale = kInitial;
  std::int64_t clean_steps = 0;  ///< Updates since the scale last changed.
};

/// Tells one bad step from a run that has diverged. The loss must be positive.
struct DivergenceGuard {
  /// A loss over this many times the best running mean is a blow-up, even if it is finite.
  static constexpr double kBlowUp = 10;
  /// This many skipped steps in a row are divergence. The loss scale needs 16 to fall to its floor.
  static constexpr std::int64_t kPatienceSteps = 25;

  double mean_loss = 0;       ///< The running mean over about the last 50 updates; 0 before the first.
  double best_mean_loss = 0;  ///< The lowest that the running mean has been.
  std::int64_t skips_in_a_row = 0;

  /// Whether a loss is finite, and no blow-up.
  bool plausible(double loss) const {
    return std::isfinite(loss) && (best_mean_loss == 0 || loss <= kBlowUp * best_mean_loss);
  }
  bool diverged() const { return skips_in_a_row >= kPatienceSteps; }

  /// Forgets the losses so far. Call it when the task changes, so that a jump in the loss is no fault.
  void reset() { mean_loss = best_mean_loss = 0; }
};

/// Why a step must be skipped.
enum class Fault {
  kNone,
  kOverflow,  ///< The loss scale was too high, and has been halved. This is routine in FP16.
  kNonFiniteGradient,
  kNonFiniteLoss,
  kBlowUp,
};

/// A fault in words, such as "the loss is not finite".
std::string_view describe(Fault fault);

/// What the Supervisor found in one step.
struct Inspection {
  Fault fault = Fault::kNone;
  double loss_scale = 1;      ///< The scale that this step used.
  double norm = 0;            ///< The norm of all gradients together, unscaled and before clipping.
  std::vector<double> norms;  ///< The same for each weight.

  bool skipped() const { return fault != Fault::kNone; }
  bool routine() const { return fault == Fault::kNone || fault == Fault::kOverflow; }
};

/// Scales the loss, unscales and clips the gradients, and decides whether a step may update the weights.
/// It is a plain value: save its fields with a checkpoint.
struct Supervisor {
  Precision precision = Precision::kFp32;
  /// Each weight's gradient is clipped to this many times its own recent norm. Adam divides by that size, so
  /// a spike moves the weight by several ordinary steps, however far under a fixed limit it is.
  double spike_limit = 2;
  /// After that, all gradients together are clipped to this norm.
  double clip_norm = 1;

  LossScaler scaler;
  DivergenceGuard guard;
  std::vector<double> typical_norms;  ///< The running mean of each weight's gradient norm.

  /// The factor by which scaled() multiplies; 1 unless the precision is FP16.
  double loss_scale() const { return precision == Precision::kFp16 ? scaler.scale : 1; }
  at::Tensor scaled(const at::Tensor& loss) const;

  /// Unscales the weights' gradients and then clips them. `loss` is unscaled. A skipped step moves no running
  /// mean. On a GPU this waits for the backward pass to end.
  Inspection inspect(double loss, const std::vector<at::Tensor>& weights);
};

}  // namespace tacodca::amp
