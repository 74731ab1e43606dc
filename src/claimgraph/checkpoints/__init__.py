"""The bundled weights, and how they become checkpoint folders."""
