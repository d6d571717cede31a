// The starts of the names of the variables that matter to accelerators, and so are recorded with each job.
#pragma once

#include <array>
#include <string_view>

namespace shakedown::protocol {

inline constexpr auto kRecordedPrefixes = std::to_array<std::string_view>(
    {"XLA_",       "JAX_",   "NCCL_",    "OFI_",   "FI_",       "LIBTPU_",         "TPU_",
     "MEGASCALE_", "PJRT_",  "CUDA_",    "CUDNN_", "CUBLAS_",   "NVTE_",           "NVSHMEM_",
     "TF_",        "TORCH_", "PYTORCH_", "GLOO_",  "UCX_",      "RCCL_",           "HIP_",
     "HSA_",       "ROCM_",  "OMP_",     "MKL_",   "OPENBLAS_", "LD_LIBRARY_PATH", "LD_PRELOAD"});

}  // namespace shakedown::protocol
