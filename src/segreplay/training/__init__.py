"""One trainer; methods are sets of losses and label rules."""
