//! Flight data sets: schema, preprocessing, splits and file formats.
