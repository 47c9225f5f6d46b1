#include "train/soap.h"

#include <bit>

#include "ops/device.h"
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

/// Lᵀ X R, where X is `values` with all but its last dimension as rows.
Tensor rotate(const Tensor& values, const Tensor& left, const Tensor& right) {
  const Tensor rows = ops::parallel_bmm(left.mT(), row_blocks(values.flatten(0, -2), left)).flatten(0, 1);
  return ops::parallel_bmm(row_blocks(rows.t(), right).mT(), right).transpose(0, 1).reshape(values.sizes());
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

void Soap::step(const Tensor& skipped, double learning_rate, std::int64_t number) {
  const at::NoGradGuard no_grad;
  std::vector<Matrix> learning;
  for (const Matrix& matrix : matrices_) {
    const Tensor& gradient = weights_[matrix.index].tensor.grad();
    if (gradient.defined()) learning.push_back(matrix);
    adam_.weights()[matrix.index].tensor.zero_().mutable_grad() =
        gradient.defined() ? rotate(gradient, matrix.bases[0], matrix.bases[1]) : Tensor();
  }
  adam_.step(skipped, learning_rate, number);  // If it is skipped, the rotated updates stay zero.

  // The first covariances change fastest.
  const bool renews = number % kBasesEvery == 0 ||
                      (number < kBasesEvery && std::has_single_bit(static_cast<std::uint64_t>(number)));
  const Tensor kept = at::ones_like(skipped, at::kFloat) * (1 - learning_rate * weight_decay_);
  kept.masked_fill_(skipped, 1);
  for (const Matrix& matrix : learning) {
    weights_[matrix.index].tensor.mul_(kept).add_(
        rotate(adam_.weights()[matrix.index].tensor, matrix.bases[0].mT(), matrix.bases[1].mT()));
    if (renews || number % kCovarianceEvery == 0) follow_covariances(matrix, skipped);
  }
  if (renews && !skipped.item<bool>()) renew_bases(learning);
}

void Soap::follow_covariances(const Matrix& matrix, const Tensor& skipped) const {
  const Tensor gradient = weights_[matrix.index].tensor.grad().flatten(0, -2).masked_fill(skipped, 0);
  const Tensor rate = (~skipped).to(at::kFloat) * kCovarianceRate;
  for (const int side : {0, 1}) {
    const Tensor blocks = row_blocks(side == 0 ? gradient : gradient.t(), matrix.covariances[side]);
    matrix.covariances[side].lerp_(ops::parallel_bmm(blocks, blocks.mT()), rate);
  }
}

void Soap::renew_bases(const std::vector<Matrix>& matrices) const {
  std::vector<Tensor> bases;
  for (const Matrix& matrix : matrices) {
    for (const Tensor& covariance : matrix.covariances) {
      // Scaled, and with a ridge, since the solver may not converge on tiny or repeated values.
      const Tensor scaled = covariance / covariance.amax({1, 2}, /*keepdim=*/true).clamp_min(1e-30);
      scaled.diagonal(0, 1, 2).add_(at::linspace(1e-7, 1e-6, scaled.size(1), scaled.options()));
      bases.push_back(scaled.cpu());
    }
  }
  // A GPU's solver would take the blocks one after another, and the host has a core for each of several.
  ops::replace_with_eigenvectors(bases);
  auto next = bases.begin();
  for (const Matrix& matrix : matrices) {
    Sides change;
    for (const int side : {0, 1}) {
      const Tensor renewed = ops::upload(*next++, matrix.bases[side].device());
      change[side] = ops::parallel_bmm(matrix.bases[side].mT(), renewed);
      matrix.bases[side].copy_(renewed);
    }
    // The mean turns with the bases. The squares are shared out as if uncorrelated, as Adam takes them.
    const auto [mean, squares] = adam_.moments_of(matrix.index);
    mean.copy_(rotate(mean, change[0], change[1]));
    squares.copy_(rotate(squares, change[0].square(), change[1].square()));
  }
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
}

std::shared_ptr<Optimizer> make_optimizer(std::string_view name, std::vector<ops::NamedTensor> weights,
                                          const AdamOptions& options) {
  if (name == "soap") return std::make_shared<Soap>(std::move(weights), options.weight_decay);
  return std::make_shared<Adam>(std::move(weights), options);
}

}  // namespace tacodca::train
