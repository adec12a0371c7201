//! The files of CLBlast's kernels, which an import uses where the parameters match.

macro_rules! kernel_files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("kernels/", $name, ".toml")))),*] };
}

/// CLBlast 1.7's kernels, with their constraints and formulas.
pub const KERNEL_FILES: [(&str, &str); 16] = kernel_files!(
    "copy" "gemm_routine" "invert" "pad" "padtranspose" "transpose" "trsv_routine" "xaxpy" "xconvgemm" "xdot"
    "xgemm" "xgemm_direct" "xgemv" "xgemv_fast" "xgemv_fast_rot" "xger"
);

/// Whether the kernel's times are scores, which may be zero.
pub fn has_scores(kernel: &str) -> bool {
    KERNEL_FILES
        .iter()
        .any(|(name, text)| *name == kernel && text.contains("score = true"))
}
