"""Learning rules without spikes, vectorised over subjects."""
