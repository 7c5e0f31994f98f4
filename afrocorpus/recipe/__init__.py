"""Recipes: several commands in one TOML file."""
