#pragma once

#include "attention/mechanism.h"

namespace tacodca::model {

/// All that an autoregressive step takes from the one before. Each tensor has a row for each utterance.
struct DecoderState {
  Tensor last_frame;
  attention::LstmState query;
  attention::State attention;
  std::vector<attention::LstmState> hidden;

  DecoderState select_rows(const Tensor& index) const {
    const auto select = [&](const attention::LstmState& state) {
      return attention::LstmState{state.hidden.index_select(0, index), state.cell.index_select(0, index)};
    };
    DecoderState selected{last_frame.index_select(0, index), select(query), attention.select_rows(index)};
    for (const attention::LstmState& state : hidden) selected.hidden.push_back(select(state));
    return selected;
  }
};

}  // namespace tacodca::model
