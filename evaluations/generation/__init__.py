"""Running outputs: claims, model calls, analysis and live updates."""
