#pragma once

// Dynamic convolution attention under autograd. Link tacodca::attention.
//   attention::dca_step for one step, attention_scan for whole sequences, Mechanism for an attention of your
//   own, and the alignment metrics

#include "attention/autocast.h"
#include "attention/metrics.h"
