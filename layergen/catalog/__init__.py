"""What differs between boards and releases, as data."""
