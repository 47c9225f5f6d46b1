tacodca_torch_library(attention ".;dca;location;gmm;fused" tacodca_ops)
