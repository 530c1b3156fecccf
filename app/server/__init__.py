"""What all tabs' actions share: the host's options, the visitors' state, and the scheduling of the models."""
