# Stands in for the core layer's class.
