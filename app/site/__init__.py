"""The page as static files, for `semie site`."""
