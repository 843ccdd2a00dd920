//! The service, through each of its transports.

mod acp;
mod contract;
mod daemon;
