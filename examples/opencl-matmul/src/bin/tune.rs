//! Times every configuration on this machine's device, and prints tunedb's plain CSV.

use opencl_matmul::bench::{Bench, Tiling};
use opencl_matmul::problem::Problem;
use opencl_matmul::{Result, device};

#[rustfmt::skip]
const HEADER: [&str; 14] = [
    "kernel", "precision", "backend", "device", "vendor", "type", "architecture", "size.n",
    "TILE", "DEPTH", "ROWS", "COLUMNS", "time_ms", "status",
];

/// Values of `TILE`, `DEPTH`, `ROWS` and `COLUMNS`, within the constraints of `data/kernels/matmul.toml`.
fn configurations() -> Vec<[u32; 4]> {
    let mut all = Vec::new();
    for tile in [32, 64, 128] {
        for depth in [8, 16] {
            for (rows, columns) in [(2, 2), (4, 4), (8, 4), (8, 8), (4, 16)] {
                all.push([tile, depth, rows, columns]);
            }
        }
    }
    all
}

fn main() -> Result<()> {
    let problem = Problem::from_arguments()?;
    let device = device::find()?;
    let about = device::describe(&device)?;
    let bench = Bench::new(&device, &problem)?;
    eprintln!("tuning on {}", about.name);

    let size = problem.size().to_string();
    #[rustfmt::skip]
    let shared = [
        "matmul", "f32", "OpenCL", &about.name, &about.vendor, about.device_type, &about.architecture, &size,
    ];
    let mut csv = csv::Writer::from_writer(std::io::stdout());
    csv.write_record(HEADER)?;
    for values @ [tile, depth, rows, columns] in configurations() {
        let defines = format!("-DTILE={tile} -DDEPTH={depth} -DROWS={rows} -DCOLUMNS={columns}");
        let outcome = match bench.measure(
            &defines,
            Tiling {
                tile,
                rows,
                columns,
            },
        ) {
            Ok(time) => {
                eprintln!("{defines}: {time:.4} ms");
                [time.to_string(), "ok".to_owned()]
            }
            // Worth recording: tunedb keeps what failed on one device out of the fallbacks.
            Err(error) => {
                eprintln!("{defines}: {error}");
                [String::new(), "failed".to_owned()]
            }
        };
        let cells = shared.map(str::to_owned).into_iter();
        csv.write_record(
            cells
                .chain(values.map(|value| value.to_string()))
                .chain(outcome),
        )?;
    }
    Ok(csv.flush()?)
}
