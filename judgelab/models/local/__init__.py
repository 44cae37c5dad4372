"""An open model on the user's own machine. Other packages are imported late: they are an extra."""
