#include "models/attention_window.h"

#include "attention/metrics.h"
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

void AttentionWindow::follow(const attention::Mechanism& mechanism, const attention::State& state) {
  if (memory_.values.size(1) == std::ranges::max(text_.lengths())) return;
  const Tensor on_host = state.alignment.cpu();
  const ops::Rows alignments(on_host);
  for (std::int64_t row = 0; row < std::ssize(utterances_); ++row) {
    const std::int64_t count = memory_.lengths[row];
    const std::int64_t ahead = text_.length(utterances_[row]) - first_tokens_[row] - count;
    if (ahead == 0) continue;
    const std::int64_t peak =
        attention::strongest_token(alignments[row], static_cast<int>(count)).value_or(0);
    if (peak <= count / 2) continue;
    const std::int64_t shift = std::min(ahead, peak - count * 3 / 8);
    mechanism.shift_window(state, row, count, shift);
    first_tokens_[row] += shift;
    fill(row);
  }
}

void AttentionWindow::keep(const std::vector<std::int64_t>& rows) {
  for (std::vector<std::int64_t>* values : {&utterances_, &first_tokens_, &memory_.lengths}) {
    for (std::size_t index = 0; index < rows.size(); ++index) (*values)[index] = (*values)[rows[index]];
    values->resize(rows.size());
  }
  memory_.values = memory_.values.index_select(0, at::tensor(rows, at::kLong).to(encoded_.device()));
}

}  // namespace tacodca::model
