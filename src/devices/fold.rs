//! Folding by the built-in rules. Users' rules place a device, but do not change what its name folds to.

use super::catalogue::built_in;
use crate::runtime::key::Key;
use crate::runtime::names::{Folded, architecture_key, vendor_key};
use crate::runtime::query::Query;
use crate::runtime::words::read_name;

impl Folded {
    pub fn of(query: &Query<'_>) -> Self {
        Self::by(&built_in().folding, query)
    }
}

pub fn fold_name(name: &str) -> Key {
    read_name(&built_in().folding, name).product
}

pub fn fold_vendor(text: &str) -> Key {
    vendor_key(&built_in().folding, text)
}

pub fn fold_architecture(text: &str, vendor: &Key) -> Key {
    architecture_key(&built_in().folding, text, vendor)
}

#[cfg(test)]
mod tests {
    use super::{Folded, Query, fold_name};
    use crate::devices::cut_name;

    fn fold(query: Query<'_>) -> [String; 3] {
        let folded = Folded::of(&query);
        [folded.vendor, folded.architecture, folded.name].map(|key| key.to_string())
    }

    #[test]
    fn what_drivers_add_is_dropped() {
        for (plain, decorated) in [
            ("GeForce GTX 1080", "NVIDIA GeForce GTX 1080/PCIe/SSE2"),
            ("Radeon RX 6700 XT", "AMD Radeon RX 6700 XT (RADV NAVI22)"),
            (
                "UHD Graphics 620",
                "Mesa Intel(R) UHD Graphics 620 (KBL GT2)",
            ),
            ("Arc A770", "IntelRArcTMA770"),
            ("gfx906", "gfx906:sramecc+:xnack-"),
            ("gfx906", "gfx906srameccxnack"),
            (
                "Radeon RX 6700 XT",
                "AMDRadeonRX6700XTnavi22LLVM1506DRM348519043generic",
            ),
            ("UHD Graphics 620", "IntelRUHDGraphics620KBLGT2"),
            ("Mali-G610 MC6", "Mali-G610 MC6 r0p0"),
            ("Apple M1 Pro", "Apple M1 Pro (G13S C0)"),
            (
                "Apple M1 Pro",
                "ANGLE (Apple, ANGLE Metal Renderer: Apple M1 Pro, Unspecified Version)",
            ),
            (
                "GeForce GTX 1060",
                "ANGLE (NVIDIA GeForce GTX 1060 Direct3D11 vs_5_0 ps_5_0)",
            ),
            (
                "GeForce RTX 3070",
                "ANGLE (NVIDIA, NVIDIA GeForce RTX 3070 (0x00002484) Direct3D11 vs_5_0 ps_5_0, D3D11)",
            ),
            (
                "GeForce RTX 3070",
                "ANGLE (NVIDIA, Vulkan 1.3.277 (NVIDIA NVIDIA GeForce RTX 3070 (0x00002484)), NVIDIA)",
            ),
            (
                "GeForce RTX 3070",
                "zink Vulkan 1.3(NVIDIA GeForce RTX 3070 (NVIDIA_PROPRIETARY))",
            ),
            (
                "Radeon RX 6600",
                "zink Vulkan 1.3(AMD Radeon RX 6600 (RADV NAVI23) (MESA_RADV))",
            ),
            (
                "UHD Graphics 620",
                "ANGLE (Intel, Mesa Intel(R) UHD Graphics 620 (KBL GT2), OpenGL 4.6)",
            ),
            ("UHD Graphics 770", "D3D12 (Intel(R) UHD Graphics 770)"),
        ] {
            assert_eq!(fold_name(plain), fold_name(decorated));
        }
    }

    #[test]
    fn what_names_a_product_is_kept() {
        for suffix in ["Ti", "SUPER", "Laptop GPU", "6GB", "(Pascal)"] {
            assert_ne!(
                fold_name("GeForce RTX 3060"),
                fold_name(&format!("GeForce RTX 3060 {suffix}"))
            );
        }
        assert_ne!(
            fold_name(&("x".repeat(200) + "1")),
            fold_name(&("x".repeat(200) + "2"))
        );
    }

    #[test]
    fn one_field_gives_the_others_away() {
        assert_eq!(
            fold(Query::new("Tesla T4").architecture("sm_75")),
            ["nvidia", "sm75", "teslat4"]
        );
        assert_eq!(
            fold(Query::new("Adreno (TM) 740")),
            ["qualcomm", "adreno740", "adreno"]
        );
        assert_eq!(
            fold(Query::new("X").architecture("8.6")),
            ["nvidia", "sm86", "x"]
        );
        assert_eq!(fold(Query::new("X").vendor_id(0x8086)), ["intel", "", "x"]);
    }

    #[test]
    fn a_cut_never_splits_a_character() {
        assert_eq!(cut_name(&format!("a{}", "é".repeat(30))).len(), 49);
    }
}
