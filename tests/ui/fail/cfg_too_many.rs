use contract_runtime::{Result, contract};

/// Count.
#[contract]
async fn count(
    #[cfg(target_os = "linux")] linux: u8,
    #[cfg(target_os = "macos")] macos: u8,
    #[cfg(target_os = "windows")] windows: u8,
    #[cfg(target_os = "android")] android: u8,
    #[cfg(target_os = "ios")] ios: u8,
    #[cfg(target_os = "freebsd")] freebsd: u8,
    #[cfg(target_os = "netbsd")] netbsd: u8,
    #[cfg(target_os = "openbsd")] openbsd: u8,
    #[cfg(target_os = "wasi")] wasi: u8,
) -> Result<u8>;

fn main() {}
