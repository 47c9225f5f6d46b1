#include "train/soap.h"

#include <bit>

#include "ops/parallel_math.h"

namespace tacodca::train {
namespace {

constexpr std::int64_t kCovarianceEvery = 4;
constexpr double kCovarianceRate = 0.05;
constexpr std::int64_t kBasesEvery = 48;

bool is_matrix(const Tensor& weight) { return weight.dim() >= 2; }

/// The cost of a step grows with it, so a long side is split: an LSTM's rows into its gates, say.
std::int64_t block_size(std::int64_t side) {
  std::int64_t size = side <= 512 ? side : 256;
  while (side % size != 0) --size;
  return size;
}

std::vector<ops::NamedTensor> with_zero_matrices(std::vector<ops::NamedTensor> weights) {
  for (ops::NamedTensor& weight : weights) {
    if (is_matrix(weight.tensor)) weight.tensor = at::zeros_like(weight.tensor);
  }
  return weights;
}

/// [blocks, size, columns], for a `side` of [blocks, size, size].
Tensor row_blocks(const Tensor& matrix, const Tensor& side) {
  return matrix.unflatten(0, {side.size(0), side.size(1)});
}

/// MKL and GPUs divide a product between threads themselves.
bool needs_own_threads(const Tensor& values) { return values.is_cpu() && !at::hasMKL(); }

Tensor product(const Tensor& left, const Tensor& right) {
  return needs_own_threads(left) ? ops::parallel_bmm(left, right) : at::bmm(left, right);
}

/// Lᵀ X R, where X is `values` with all but its last dimension as rows.
Tensor rotate(const Tensor& values, const Tensor& left, const Tensor& right) {
  const Tensor rows = product(left.mT(), row_blocks(values.flatten(0, -2), left)).flatten(0, 1);
  return product(row_blocks(rows.t(), right).mT(), right).transpose(0, 1).reshape(values.sizes());
}

}  // namespace

Soap::Soap(std::vector<ops::NamedTensor> weights, double weight_decay)
    : weights_(std::move(weights)),
      weight_decay_(weight_decay),
      adam_(with_zero_matrices(weights_), {.beta1 = 0.95, .beta2 = 0.99}) {
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    const Tensor weight = weights_[index].tensor.detach();
    if (!is_matrix(weight)) continue;
    Matrix& matrix = matrices_.emplace_back(Matrix{index});
    for (const int side : {0, 1}) {
      const std::int64_t length = weight.flatten(0, -2).size(side);
      const std::int64_t size = block_size(length);
      matrix.bases[side] = at::eye(size, weight.options()).repeat({length / size, 1, 1});
      matrix.covariances[side] = at::zeros_like(matrix.bases[side]);
    }
  }
}

void Soap::step(const Tensor& skipped, double learning_rate) {
  if (skipped.item<bool>()) return;
  const at::NoGradGuard no_grad;
  ++updates_;
  for (const Matrix& matrix : matrices_) {
    const Tensor& gradient = weights_[matrix.index].tensor.grad();
    adam_.weights()[matrix.index].tensor.zero_().mutable_grad() =
        gradient.defined() ? rotate(gradient, matrix.bases[0], matrix.bases[1]) : Tensor();
  }
  adam_.step(skipped, learning_rate);

  // The first covariances change fastest.
  const bool renews = updates_ % kBasesEvery == 0 ||
                      (updates_ < kBasesEvery && std::has_single_bit(static_cast<std::uint64_t>(updates_)));
  for (const Matrix& matrix : matrices_) {
    const Tensor& weight = weights_[matrix.index].tensor;
    if (!weight.grad().defined()) continue;
    weight.mul_(1 - learning_rate * weight_decay_)
        .add_(rotate(adam_.weights()[matrix.index].tensor, matrix.bases[0].mT(), matrix.bases[1].mT()));
    if (updates_ % kCovarianceEvery != 0 && !renews) continue;
    const Tensor gradient = weight.grad().flatten(0, -2);
    for (const int side : {0, 1}) {
      const Tensor blocks = row_blocks(side == 0 ? gradient : gradient.t(), matrix.covariances[side]);
      if (needs_own_threads(blocks)) {
        matrix.covariances[side].lerp_(product(blocks, blocks.mT()), kCovarianceRate);
      } else {
        matrix.covariances[side].baddbmm_(blocks, blocks.mT(), 1 - kCovarianceRate, kCovarianceRate);
      }
    }
    if (renews) renew_bases(matrix);
  }
}

void Soap::renew_bases(const Matrix& matrix) {
  Sides change;
  for (const int side : {0, 1}) {
    // Scaled, and with a ridge, since the solver may not converge on tiny or repeated values.
    const Tensor& covariance = matrix.covariances[side];
    const Tensor scaled = covariance / covariance.amax({1, 2}, /*keepdim=*/true).clamp_min(1e-30);
    scaled.diagonal(0, 1, 2).add_(at::linspace(1e-7, 1e-6, scaled.size(1), scaled.options()));
    const Tensor bases = std::get<1>(at::linalg_eigh(scaled));
    change[side] = product(matrix.bases[side].mT(), bases);
    matrix.bases[side].copy_(bases);
  }
  // The mean turns with the bases. The squares are shared out as if uncorrelated, as Adam takes them.
  const auto [mean, squares] = adam_.moments_of(matrix.index);
  mean.copy_(rotate(mean, change[0], change[1]));
  squares.copy_(rotate(squares, change[0].square(), change[1].square()));
}

std::vector<ops::NamedTensor> Soap::preconditioners() const {
  std::vector<ops::NamedTensor> named;
  for (const Matrix& matrix : matrices_) {
    for (const int side : {0, 1}) {
      const std::string name = (side == 0 ? "rows." : "columns.") + weights_[matrix.index].name;
      named.push_back({"soap.covariance." + name, matrix.covariances[side]});
      named.push_back({"soap.basis." + name, matrix.bases[side]});
    }
  }
  return named;
}

void Soap::save(ops::StateDict& checkpoint) const {
  adam_.save(checkpoint);
  std::ranges::move(preconditioners(), std::back_inserter(checkpoint.tensors));
}

void Soap::load(const ops::StateDict& checkpoint, std::int64_t updates) {
  adam_.load(checkpoint, updates);
  checkpoint.copy_to(preconditioners());
  updates_ = updates;
}

std::shared_ptr<Optimizer> make_optimizer(std::string_view name, std::vector<ops::NamedTensor> weights,
                                          const AdamOptions& options) {
  if (name == "soap") return std::make_shared<Soap>(std::move(weights), options.weight_decay);
  return std::make_shared<Adam>(std::move(weights), options);
}

}  // namespace tacodca::train
