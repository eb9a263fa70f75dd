"""Where models run. Free of Django."""
