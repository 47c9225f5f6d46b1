tacodca_torch_library(attention ".;dca;location;fused" tacodca_ops)
