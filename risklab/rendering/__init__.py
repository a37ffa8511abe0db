"""Frames and pages, as every host shows them. Nothing here uses Streamlit or processes."""
