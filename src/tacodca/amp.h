#pragma once

// Mixed precision for any LibTorch model. Link tacodca::amp.
//   amp::Autocast around the forward pass, and amp::Supervisor between the loss and the optimiser;
//   amp::DeviceSupervisor does the same without making the host wait for a GPU

#include "amp/device_supervisor.h"
#include "amp/supervisor.h"
