//! The gate's decisions, as pure functions of a [`Grant`](crate::Grant).

mod address;
mod destination;
mod exchange;
mod pattern;

pub use self::destination::Destination;
pub(crate) use self::exchange::is_transport_header;
pub use self::pattern::HostPattern;
