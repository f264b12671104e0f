"""The ways in which people call the facade. They hold no logic of their own."""
