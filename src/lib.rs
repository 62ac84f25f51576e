pub mod input;
pub mod layout;
mod pprof_schema;
pub mod profile;
pub mod transform;
pub mod view;
