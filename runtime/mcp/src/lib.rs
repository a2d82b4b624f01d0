//! Serves MPP tools over the Model Context Protocol.
