#pragma once

// Dynamic convolution attention under autograd. Link tacodca::attention.
//   attention::dca_step for one step, attention_scan for whole sequences, and the alignment metrics

#include "attention/location/location.h"
#include "attention/metrics.h"
#include "attention/scan.h"
