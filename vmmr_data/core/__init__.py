"""What every stage shares: workspace, catalog, names, decoder, model loader, executor."""
