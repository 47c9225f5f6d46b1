#pragma once

#include <array>

#include "train/adam.h"

namespace tacodca::train {

/// SOAP (Vyas et al. 2024): Adam in the eigenbases of the covariances of each matrix's gradient, over its
/// rows and over its columns. Vectors get plain Adam. The host waits for the device only in the steps that
/// renew the bases.
class Soap : public Optimizer {
 public:
  Soap(std::vector<ops::NamedTensor> weights, double weight_decay);

  const std::vector<ops::NamedTensor>& weights() const override { return weights_; }
  void step(const Tensor& skipped, double learning_rate, std::int64_t number) override;
  void save(ops::StateDict& checkpoint) const override;
  void load(const ops::StateDict& checkpoint, std::int64_t updates) override;

 private:
  /// One matrix for a weight's rows and one for its columns, each block-diagonal: [blocks, size, size].
  using Sides = std::array<Tensor, 2>;
  struct Matrix {
    std::size_t index;  ///< The matrix's place in weights().
    Sides covariances;
    Sides bases;
  };

  void follow_covariances(const Matrix& matrix, const Tensor& skipped) const;
  void renew_bases(const std::vector<Matrix>& matrices) const;
  std::vector<ops::NamedTensor> preconditioners() const;

  std::vector<ops::NamedTensor> weights_;
  double weight_decay_;
  // Runs in the eigenbases. It is given zeros in place of each matrix, and leaves the rotated update in them.
  Adam adam_;
  std::vector<Matrix> matrices_;
};

/// Makes SOAP if `name` is "soap", and otherwise Adam.
std::shared_ptr<Optimizer> make_optimizer(std::string_view name, std::vector<ops::NamedTensor> weights,
                                          const AdamOptions& options);

}  // namespace tacodca::train
