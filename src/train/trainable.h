#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>

#include "ops/execution_context.h"
#include "train/optimizer.h"
#include "train/validation.h"

namespace tacodca::train {

struct ParameterGroup {
  std::shared_ptr<Optimizer> optimizer;               ///< It names the weights.
  std::function<double(std::int64_t)> learning_rate;  ///< Of a step.
};

/// What the losses are averaged over, such as "frames".
using Totals = std::map<std::string, double>;

/// One rank's shard of a step's examples. It may be empty.
struct Batch {
  std::any examples;               ///< Only the model looks inside.
  std::vector<std::string> names;  ///< Of each example.
  Totals totals;                   ///< Of this shard.
  NamedValues schedule;            ///< Logged with the step, such as the reduction factor.
  int stage = 0;                   ///< As Trainable::stage_at.
  int micro_batches = 1;           ///< At least; the memory probe may find that more are needed.
};

/// Which batch is wanted. It must be a pure function of these, or a resumed run would differ.
struct BatchKey {
  std::int64_t step;
  std::uint64_t seed;
  int rank = 0;
  int ranks = 1;
};

/// The examples from `begin` up to `end`.
struct MicroBatch {
  const Batch& batch;
  std::size_t begin;
  std::size_t end;
  const Totals& totals;  ///< Of the whole batch on all ranks, so that the losses of its parts add up.
};

struct LossTerm {
  std::string name;
  /// The one parameter group that learns from it, as a discriminator does from its own loss. By default all
  /// do.
  std::optional<std::size_t> group;
};

struct ForwardPass {
  std::map<std::string, Tensor> losses;   ///< FP32 scalars by the terms' names. Their sum must be positive.
  std::vector<ops::NamedTensor> outputs;  ///< Of the modules in forward order, to trace a NaN by.
};

/// All that the trainer knows of a model. Steps count from 1.
class Trainable {
 public:
  virtual ~Trainable() = default;

  /// Asked once, for new optimisers.
  virtual std::vector<ParameterGroup> parameter_groups() = 0;
  virtual std::vector<LossTerm> loss_terms() const = 0;
  virtual Batch batch(const BatchKey& key) = 0;
  virtual ForwardPass losses(const MicroBatch& part, const ops::ExecutionContext& context) = 0;
  /// Without gradients, on the main rank. A dry run does as little as exercises every part, and is not kept.
  virtual Validation validate(const ops::ExecutionContext& context, bool dry_run) = 0;

  /// The model as its users load it. The tensors are its own, not copies.
  virtual ops::StateDict save() const = 0;
  /// The same for the best one, which people pass on, without what is private to its maker.
  virtual ops::StateDict save_to_share() const { return save(); }
  /// What else a checkpoint must hold.
  virtual nlohmann::json progress() const { return nlohmann::json::object(); }
  /// Restores what save() and progress() returned.
  virtual void load(const ops::StateDict& saved, const nlohmann::json& progress) = 0;

  /// What a forward pass moves, as batch norm's. It is averaged over the ranks, and put back after a skipped
  /// step.
  virtual std::vector<Tensor> running_statistics() const { return {}; }
  /// The last checkpoint of each stage is kept. It is called from another thread too.
  virtual int stage_at(std::int64_t /*step*/) const { return 0; }
  /// Whether the losses of `step` are not to be compared with those of the last update.
  virtual bool changes_task(std::int64_t /*step*/) const { return false; }
  virtual void finish_step(std::int64_t /*step*/, bool /*updated*/) {}

  /// For the memory probe: a rank's largest batch in each stage from `step` on, the most demanding first.
  /// Its longest examples come last, since the last micro-batch is the largest.
  virtual std::vector<Batch> largest_batches(std::int64_t /*step*/, int /*ranks*/) { return {}; }
  /// Adds a batch to the checkpoint of a failed step, for `tacodca replay`. False if the model has no such
  /// form.
  virtual bool save_batch(const Batch& /*batch*/, ops::StateDict& /*checkpoint*/) const { return false; }
};

}  // namespace tacodca::train
