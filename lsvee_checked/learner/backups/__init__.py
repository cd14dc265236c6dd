"""Optimistic backups over decoders × all latent tables. A small exact checker judges a free strategy."""
