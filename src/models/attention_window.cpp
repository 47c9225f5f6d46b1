#include "models/attention_window.h"

#include "attention/metrics.h"
#include "ops/device.h"
#include "ops/rows.h"

namespace tacodca::model {

AttentionWindow::AttentionWindow(Tensor encoded, ops::Ragged text, std::int64_t tokens)
    : encoded_(std::move(encoded)), text_(std::move(text)), first_tokens_(text_.count()) {
  const std::int64_t width = std::min(tokens, std::ranges::max(text_.lengths()));
  memory_.values = encoded_.new_zeros({text_.count(), width, encoded_.size(1)});
  for (std::int64_t row = 0; row < text_.count(); ++row) {
    utterances_.push_back(row);
    memory_.lengths.push_back(std::min(width, text_.length(row)));
    fill(row);
  }
}

void AttentionWindow::fill(std::int64_t row) {
  const std::int64_t count = memory_.lengths[row];
  memory_.values[row]
      .narrow(0, 0, count)
      .copy_(encoded_.narrow(0, text_.row(utterances_[row], first_tokens_[row]), count));
}

std::int64_t AttentionWindow::shift_for(std::int64_t row, const float* alignment) const {
  const std::int64_t count = memory_.lengths[row];
  const std::int64_t ahead = text_.length(utterances_[row]) - first_tokens_[row] - count;
  if (ahead == 0) return 0;
  const std::int64_t peak = attention::strongest_token(alignment, static_cast<int>(count)).value_or(0);
  return peak <= count / 2 ? 0 : std::min(ahead, peak - count * 3 / 8);
}

bool AttentionWindow::would_move(const Tensor& alignments) const {
  const ops::Rows rows(alignments);
  for (std::int64_t row = 0; row < std::ssize(utterances_); ++row) {
    if (shift_for(row, rows[row]) > 0) return true;
  }
  return false;
}

void AttentionWindow::follow(const attention::Mechanism& mechanism, const attention::State& state) {
  if (memory_.values.size(1) == std::ranges::max(text_.lengths())) return;
  const Tensor on_host = state.alignment.cpu();
  const ops::Rows alignments(on_host);
  for (std::int64_t row = 0; row < std::ssize(utterances_); ++row) {
    const std::int64_t shift = shift_for(row, alignments[row]);
    if (shift == 0) continue;
    mechanism.shift_window(state, row, memory_.lengths[row], shift);
    first_tokens_[row] += shift;
    fill(row);
  }
}

void AttentionWindow::keep(const std::vector<std::int64_t>& rows) {
  for (std::vector<std::int64_t>* values : {&utterances_, &first_tokens_, &memory_.lengths}) {
    for (std::size_t index = 0; index < rows.size(); ++index) (*values)[index] = (*values)[rows[index]];
    values->resize(rows.size());
  }
  memory_.values = memory_.values.index_select(0, ops::upload(rows, encoded_.device()));
}

}  // namespace tacodca::model
