//! Estimates of the shared memory that Triton gives the projects' kernels.

/// One tile of each matrix for every stage that is loaded ahead. Asynchronous products, which take tiles of 64 rows or
/// more, hold on to one more.
const GEMM: &str = "(BLOCK_SIZE_M + BLOCK_SIZE_N) * BLOCK_SIZE_K * bytes \
    * max(num_stages - 1 + async_mma * (BLOCK_SIZE_M >= 64), 0)";
/// The experts' kernel cuts `BLOCK_SIZE_K` down to a block of quantised weights, which has at most 128.
const EXPERTS: &str = "(BLOCK_SIZE_M + BLOCK_SIZE_N) \
    * max(min(BLOCK_SIZE_K, 128), BLOCK_SIZE_K * (key.block_shape == '')) * bytes \
    * max(num_stages - 1 + async_mma * (BLOCK_SIZE_M >= 64), 0)";

pub fn formula(kernel: &str) -> &'static str {
    let is_experts = kernel.starts_with("fused_moe");
    if is_experts { EXPERTS } else { GEMM }
}
