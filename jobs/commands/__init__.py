"""Takes up what people ask for on GitHub, by comment or button, and hands it to a feature."""
