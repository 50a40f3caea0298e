//! Simulated network devices that speak SSH, on loopback.
//!
//! A device answers a handful of commands in the manner of its [`Personality`], carries out
//! whatever else it understands without judging it, and logs every line that it receives.
//! [`Quirks`] make it awkward in the ways that real devices are.
//!
//! ```
//! use device_sim::{Device, Personality, Quirks};
//!
//! # #[tokio::main] async fn main() -> std::io::Result<()> {
//! let device = Device::start("ios-1", Personality::Ios, Quirks::default()).await?;
//! println!("ssh -p {} {}@127.0.0.1", device.port(), device_sim::USERNAME);
//! assert!(device.inventory_entry().contains("platform: cisco_ios"));
//! assert!(device.received().is_empty());
//! # Ok(()) }
//! ```

mod device;
mod personality;
mod quirks;
mod server;
mod shell;

pub use device::{Device, write_inventory};
pub use personality::Personality;
pub use quirks::{Login, Quirks, Step};

/// The user that every device knows.
pub const USERNAME: &str = "demo";

/// That user's password.
pub const PASSWORD: &str = "FAKE-login-password";
