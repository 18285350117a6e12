//! Facts about the world, as tables. Each row has a sample that runs as a test.

pub mod destroyers;
pub mod file_kinds;
pub mod issuers;
pub mod password_places;
pub mod programs;
pub mod runners;
pub mod tools;
