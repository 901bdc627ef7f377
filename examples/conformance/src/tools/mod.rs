mod asking;
mod content;
mod notifying;
