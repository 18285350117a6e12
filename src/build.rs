//! Makes the programs start sooner on Linux, where loading them is most of a small log's time.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    let target = |part| var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    let is_static = target("FEATURE").contains("crt-static");
    if target("OS") != "linux" || target("ENV") != "gnu" || is_static {
        return;
    }
    // At a fixed address, their tables need no relocating.
    link_with("-no-pie");
    // One shared library less to load. A cross linker may not have GCC's archive.
    if var("HOST") == var("TARGET") {
        link_with("-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive");
    }
}

fn link_with(argument: &str) {
    println!("cargo::rustc-link-arg-bins={argument}");
}
