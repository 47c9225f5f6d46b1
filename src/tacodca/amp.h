#pragma once

// Mixed precision for any LibTorch model. Link tacodca::amp.
//   amp::Autocast around the forward pass, and amp::Supervisor between the loss and the optimiser

#include "amp/supervisor.h"
