"""The dashboard, its figures and its commands."""
