"""Tests of `mcpguard proxy` and the commands around it. `rig` sets the scene for them."""
