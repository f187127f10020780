"""The window: one file a panel, one table of commands, and the threads behind them."""
