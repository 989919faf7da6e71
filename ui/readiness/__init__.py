"""The tabs of Ready to launch."""
