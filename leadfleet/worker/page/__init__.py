"""From HTML to what the model is shown."""
