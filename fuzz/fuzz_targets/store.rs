#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tunedb::fuzzing::store(bytes));
