fn main() -> Result<(), tunedb::Error> {
    tunedb::Builder::new("../../data")
        .kernels(["xdot", "xgemm"])
        .generate()
}
