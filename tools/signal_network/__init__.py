"""Makes assets/signal_network.npz. docs/signal-network.md gives the method and the commands."""
