"""Dataset readers, class lists, scenarios and the demo."""
