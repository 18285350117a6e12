//! Makes the programs start sooner on Linux, where loading them is most of a small log's time.

use std::env::var;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    // `mold -run` changes the linker without telling Cargo.
    println!("cargo::rerun-if-env-changed=MOLD_PATH");
    let target = |part| setting(&format!("CARGO_CFG_TARGET_{part}"));
    let is_static = target("FEATURE").contains("crt-static");
    if target("OS") != "linux" || target("ENV") != "gnu" || is_static {
        return;
    }
    // At a fixed address, their tables need no relocating.
    offer("-no-pie");
    // One shared library less to load.
    offer("-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive");
    // The code of a report in one stretch, which takes fewer page faults.
    if setting("PROFILE") == "release" {
        let script = written("hot_code.ld", include_str!("hot_code.ld"));
        offer(&format!("-T{script}"));
    }
}

/// Linkers differ in what they take, and none of this is worth a failed build.
fn offer(argument: &str) {
    if links_an_empty_program(argument) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

fn links_an_empty_program(argument: &str) -> bool {
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    Command::new(setting("RUSTC"))
        .arg(written("empty.rs", "fn main() {}"))
        .args(["--out-dir", &setting("OUT_DIR")])
        .args(["--target", &setting("TARGET")])
        .args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .args(flags.split_terminator('\x1f'))
        .arg(format!("-Clink-arg={argument}"))
        .output()
        .is_ok_and(|ran| ran.status.success())
}

/// The path of a new file in the build's own folder.
fn written(name: &str, text: &str) -> String {
    let path = format!("{}/{name}", setting("OUT_DIR"));
    std::fs::write(&path, text).expect("the build's folder is writable");
    path
}

fn setting(name: &str) -> String {
    var(name).unwrap_or_default()
}
