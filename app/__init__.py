"""What people touch: pictures, the command line and the window."""
