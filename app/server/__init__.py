"""What every tab's actions stand on: the host's choices, the visitors, and turns at the models."""
