//! The attributes that bind functions to a generated server.
