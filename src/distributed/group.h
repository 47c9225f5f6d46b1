#pragma once

#include <functional>
#include <memory>
#include <span>

namespace tacodca::distributed {

struct GpuArray {
  void* data;
  std::size_t count;
  bool doubles;  ///< False means floats.
};

bool has_nccl();

/// The processes that train together, over MPI. Every rank must make the same calls in the same order.
class Group {
 public:
  /// This process alone.
  Group();
  /// Joins all the processes that mpirun or srun started, or this process alone if neither did. Call it once.
  /// A rank that waits longer than `timeout_seconds` for the others says so and ends the job with status 1.
  static Group join(double timeout_seconds);
  Group(Group&&) noexcept;
  ~Group();

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The main rank alone writes files and reports.
  bool is_main() const { return rank_ == 0; }

  /// Replaces each value with its sum over the ranks.
  void all_reduce(std::span<float> values) const;
  void all_reduce(std::span<double> values) const;
  bool any(bool mine) const;
  /// all_reduce() through NCCL, on the current GPU. It is only queued on the CUDA stream.
  void all_reduce_on_gpu(GpuArray values, void* stream) const;

  /// Calls `wait` under the time limit. It is for waits on a GPU, which may itself be waiting for another
  /// rank.
  void watch(const std::function<void()>& wait) const;
  /// watch() for a call that has a result.
  template <class Wait>
  auto watched(const Wait& wait) const {
    decltype(wait()) result;
    watch([&] { result = wait(); });
    return result;
  }

  /// Runs `work` on the main rank, and once that is done, however long it takes, on the others.
  template <class Work>
  void main_first(const Work& work) const {
    if (is_main()) work();
    wait_without_limit();
    if (!is_main()) work();
    wait_without_limit();
  }

 private:
  class Connection;

  void wait_without_limit() const;

  int rank_ = 0;
  int size_ = 1;
  std::unique_ptr<Connection> connection_;
};

/// This process's place among those on its machine.
int local_rank();

/// The cores that this process may use, but no more than its share among the ranks on this machine, or than
/// OMP_NUM_THREADS where that is set.
int default_threads();

}  // namespace tacodca::distributed
